add_library(breakeven_io STATIC
            array_file.cpp file.cpp file_error.cpp fortran_order.cpp layout.cpp npy.cpp npy_header.cpp
            pending_file.cpp raw_writer.cpp text.cpp text_lines.cpp text_parser.cpp text_values.cpp)
breakeven_configure(breakeven_io)
target_link_libraries(breakeven_io PRIVATE fmt::fmt Threads::Threads)
# For the type of a number.
target_include_directories(breakeven_io PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bench/include>
                                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels/include>)

if(BREAKEVEN_HDF5)
  target_sources(breakeven_io PRIVATE hdf5_attributes.cpp hdf5_chunks.cpp hdf5_library.cpp hdf5_reader.cpp
                                      hdf5_storage.cpp hdf5_types.cpp hdf5_writer.cpp)
  target_link_libraries(breakeven_io PRIVATE HDF5::HDF5)
  target_compile_definitions(breakeven_io PRIVATE BREAKEVEN_HDF5)
else()
  target_sources(breakeven_io PRIVATE hdf5_absent.cpp)
endif()
