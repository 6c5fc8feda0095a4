// What every format promises.
#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

#include "tests/io/files.hpp"

namespace breakeven::io {
namespace {

class EveryFormat : public InFolder, public testing::WithParamInterface<std::string> {
 protected:
  std::string name() const { return "a." + GetParam(); }

  template <class T>
  void expect_round_trip() const {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{Limits::lowest(), Limits::max(), Limits::denorm_min()};
    std::mt19937_64 random(7);
    for (int i = 0; i < 1000; ++i) values.push_back(static_cast<T>(random()) / 3);
    save(at(name()), values);
    EXPECT_EQ(load<T>(at(name())), values);
  }
};

TEST_P(EveryFormat, KeepsEveryType) {
  expect_round_trip<float>();
  expect_round_trip<double>();
  expect_round_trip<std::int8_t>();
  expect_round_trip<std::uint16_t>();
  expect_round_trip<std::int32_t>();
  expect_round_trip<std::uint32_t>();
  expect_round_trip<std::int64_t>();
  expect_round_trip<std::uint64_t>();
}

TEST_P(EveryFormat, KeepsHalvesBoolsAndComplexNumbersOrIsText) {
  for (const ElementType type : {ElementType{'f', 2}, {'b', 1}, {'c', 8}, {'c', 16}}) {
    if (GetParam() == "txt") {
      EXPECT_TRUE(refuses([&] { create_array(at(name()), type, {3}); }, "use .npy or HDF5"));
      EXPECT_TRUE(refuses([&] { open_array(put(name(), "1 0"), type); }, "use .npy or HDF5"));
      continue;
    }
    std::string bytes(3 * type.bytes, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = type.kind == 'b' ? i % 2 : 5 * i;
    const auto writer = create_array(at(name()), type, {3});
    writer->write(0, std::as_bytes(std::span(bytes)));
    writer->commit();
    const auto reader = open_array(at(name()), type);
    EXPECT_EQ(reader->type(), type);
    EXPECT_EQ(load_bytes(*reader), bytes);
  }
}

TEST_P(EveryFormat, KeepsTheShapeOrIsText) {
  Shape many_axes(30, 1);
  many_axes[7] = 3;
  for (const Shape& shape : {Shape{}, {6}, {6, 1}, {2, 3}, {2, 3, 4}, many_axes}) {
    std::vector<std::int32_t> values(std::reduce(shape.begin(), shape.end(), 1UL, std::multiplies()));
    std::iota(values.begin(), values.end(), -1);
    const auto writer = create_array(at(name()), kTypeOf<std::int32_t>, shape);
    writer->write(0, std::as_bytes(std::span(values)));
    writer->commit();
    const auto reader = open_array(at(name()), kTypeOf<std::int32_t>);
    EXPECT_EQ(reader->shape(), GetParam() == "txt" ? Shape{values.size()} : shape);
    EXPECT_TRUE(gives_every_piece(*reader, values));
    EXPECT_TRUE(reader->warnings().empty());
  }
}

TEST_P(EveryFormat, TakesPiecesInAnyOrderFromSeveralThreads) {
  constexpr std::size_t kSize = 100'003;
  const auto in_pieces = [](std::vector<std::uint32_t>& array, auto move) {
    constexpr std::size_t kPiece = 9'001;
    std::vector<std::jthread> threads;
    for (std::size_t end = kSize; end > 0; end -= std::min(end, kPiece)) {
      const std::size_t first = end - std::min(end, kPiece);
      threads.emplace_back(move, first, std::as_writable_bytes(std::span(&array[first], end - first)));
    }
  };
  std::vector<std::uint32_t> values(kSize), read_back(kSize), read(kSize);
  std::iota(values.begin(), values.end(), 1);

  const auto writer = create_array(at(name()), kTypeOf<std::uint32_t>, {kSize});
  in_pieces(values, [&](auto first, auto piece) { writer->write(first, piece); });
  in_pieces(read_back, [&](auto first, auto piece) { writer->read_back(first, piece); });
  EXPECT_EQ(read_back, values);
  EXPECT_FALSE(names().contains(name()));
  writer->commit();

  const auto reader = open_array(at(name()), kTypeOf<std::uint32_t>);
  in_pieces(read, [&](auto first, auto piece) { reader->read(first, piece); });
  EXPECT_EQ(read, values);
  EXPECT_EQ(reader->reads_in_pieces(), GetParam() != "txt");
}

TEST_P(EveryFormat, RejectsAPieceOutsideTheArray) {
  save(at(name()), std::vector<float>{1, 2});
  std::vector<std::byte> piece(8);
  EXPECT_THROW(open_array(at(name()), kTypeOf<float>)->read(1, piece), std::out_of_range);
  EXPECT_THROW(create_array(at(name()), kTypeOf<float>, {2})->write(1, piece), std::out_of_range);
}

TEST_P(EveryFormat, AnUnfinishedWriterChangesNothing) {
  save(at(name()), std::vector<float>{1, 2});
  const std::string before = contents(name());
  create_array(at(name()), kTypeOf<float>, {5})->write(0, std::vector<std::byte>(8));
  EXPECT_EQ(contents(name()), before);
  EXPECT_EQ(names(), Names{name()});
}

TEST_P(EveryFormat, AFullDiskChangesNothing) {
  save(at(name()), std::vector<float>{1, 2});
  const std::string before = contents(name());
  for (const rlim_t room : {10, 5'000, 41'000}) {
    const auto overfill = [&] {
      const FullDisk disk(room);
      save(at(name()), std::vector<float>(GetParam() == "txt" ? 10'000 : 20'000, 0.123F));
    };
    EXPECT_TRUE(refuses(overfill, name())) << room;
    EXPECT_EQ(contents(name()), before);
    EXPECT_EQ(names(), Names{name()});
  }
}

TEST_P(EveryFormat, NamesAMissingFileOrAFolder) {
  EXPECT_TRUE(refuses_to_open(at(name()), name() + ": cannot open: No such file"));
  std::filesystem::create_directory(at(name()));
  EXPECT_TRUE(refuses_to_open(at(name()), name() + ": is a folder"));
}

INSTANTIATE_TEST_SUITE_P(Plain, EveryFormat, testing::Values("npy", "txt"));
#ifdef BREAKEVEN_HDF5
INSTANTIATE_TEST_SUITE_P(Hdf5, EveryFormat, testing::Values("h5"));
#else
using WithoutHdf5 = InFolder;
TEST_F(WithoutHdf5, SaysSo) {
  EXPECT_TRUE(refuses_to_open(put("a.h5", "\x89HDF\r\n\x1a\n"), "this build has no HDF5"));
  EXPECT_TRUE(refuses([&] { create_array(at("b.h5:/x"), kTypeOf<float>, {1}); }, "this build has no HDF5"));
}
#endif

TEST(Location, NamesAFileAndPerhapsADataset) {
  EXPECT_EQ(file_of("-"), "");
  EXPECT_EQ(file_of("runs/12:30/a.npy"), "runs/12:30/a.npy");
  EXPECT_EQ(file_of("a.h5:/group/set"), "a.h5");
  EXPECT_EQ(file_of("12:30.HDF5:set:1"), "12:30.HDF5");
}

}  // namespace
}  // namespace breakeven::io
