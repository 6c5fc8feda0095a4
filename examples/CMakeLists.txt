# Builds all the examples against an installed breakeven. Each folder is also a project by itself.
cmake_minimum_required(VERSION 3.25)
project(breakeven_examples LANGUAGES NONE)

file(GLOB projects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(project IN LISTS projects)
  cmake_path(GET project PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
