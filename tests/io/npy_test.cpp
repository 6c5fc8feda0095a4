#include <fcntl.h>
#include <sys/stat.h>

#include <numeric>

#include "bench/io/file.hpp"
#include "tests/io/files.hpp"
#include "tests/io/npy_bytes.hpp"

namespace breakeven::io {
namespace {

using Npy = InFolder;
using Words = std::vector<std::uint32_t>;

TEST_F(Npy, ReadsEveryVersionAndShape) {
  for (const char version : {1, 2, 3}) {
    for (const char* shape : {"(2,)", "(2, 1)", "(1, 2)", "(1,2,1)", "(2L,)"}) {
      const std::string bytes = npy_bytes(npy_dictionary("<u4", shape), "\1\2\3\4\5\6\7\x08", version);
      EXPECT_EQ(load<std::uint32_t>(put("a.npy", bytes)), (Words{0x04030201, 0x08070605})) << shape;
    }
  }
}

TEST_F(Npy, ReadsBigEndianOfEveryWidth) {
  const auto file = [&](const char* descr, const char* shape) {
    return put("a.npy", npy_bytes(npy_dictionary(descr, shape), "\1\2\3\4\5\6\7\x08"));
  };
  EXPECT_EQ(load<std::int16_t>(file(">i2", "(4,)")), (std::vector<std::int16_t>{0x102, 0x304, 0x506, 0x708}));
  EXPECT_EQ(load<std::uint32_t>(file(">u4", "(2,)")), (Words{0x01020304, 0x05060708}));
  EXPECT_EQ(load<std::uint64_t>(file(">u8", "()")), std::vector<std::uint64_t>{0x0102030405060708});
}

TEST_F(Npy, SwapsEachPartOfABigEndianComplexNumber) {
  const std::string file = put("a.npy", npy_bytes(npy_dictionary(">c8", "(1,)"), "abcdefgh"));
  EXPECT_EQ(load_bytes(*open_array(file, kTypeOf<float>)), "dcbahgfe");
}

TEST_F(Npy, GivesFortranOrderInCOrder) {
  std::vector<std::int32_t> stored;
  for (int k = 0; k < 4; ++k) {
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 2; ++i) stored.push_back(12 * i + 4 * j + k);
    }
  }
  const std::string data(reinterpret_cast<const char*>(stored.data()), 4 * stored.size());
  const auto open = [&](const std::string& shape) {
    const std::string dictionary = "{'descr': '<i4', 'fortran_order': True, 'shape': " + shape + "}";
    return open_array(put("a.npy", npy_bytes(dictionary, data)), kTypeOf<float>);
  };
  std::vector<std::int32_t> counting(stored.size());
  std::iota(counting.begin(), counting.end(), 0);
  EXPECT_TRUE(gives_every_piece(*open("(2, 3, 4)"), counting));
  EXPECT_TRUE(gives_every_piece(*open("(2, 1, 3, 4, 1)"), counting));
  EXPECT_EQ(open("(2, 3, 4)")->shape(), (Shape{2, 3, 4}));
  EXPECT_FALSE(open("(2, 3, 4)")->reads_in_pieces());
  EXPECT_TRUE(open("(24, 1)")->reads_in_pieces());
}

TEST_F(Npy, WarnsOfASecondArray) {
  const std::string one = npy_bytes(npy_dictionary("|u1", "(2,)"), "\7\5");
  const auto reader = open_array(put("a.npy", one + one), kTypeOf<float>);
  EXPECT_EQ(load_bytes(*reader), "\7\5");
  EXPECT_EQ(reader->warnings(),
            std::vector{at("a.npy") + ": only its first array is read, and not the 70 bytes after it"});
}

TEST_F(Npy, ReadsOtherWritersDictionaries) {
  const std::string bytes = npy_bytes(R"({"shape":(1,2),"fortran_order":True,"descr":"|u1"})", "\7\5");
  EXPECT_EQ(load<std::uint8_t>(put("a.npy", bytes)), (std::vector<std::uint8_t>{7, 5}));
}

TEST_F(Npy, IsRecognisedUnderAnyName) {
  save(at("a.NPY"), Words{4, 5});
  std::filesystem::rename(at("a.NPY"), at("a.csv"));
  EXPECT_EQ(load<std::uint32_t>(at("a.csv")), (Words{4, 5}));
}

TEST_F(Npy, WritesWhatNumPyWrites) {
  save(at("a.npy"), std::vector<std::uint8_t>{7, 5});
  std::string dictionary = npy_dictionary("|u1", "(2,)");
  dictionary.insert(dictionary.size() - 1, 118 - dictionary.size(), ' ');
  EXPECT_EQ(contents("a.npy"), npy_bytes(dictionary, "\7\5"));
}

TEST_F(Npy, WritesToAPipe) {
  ASSERT_EQ(::mkfifo(at("pipe.npy").c_str(), 0600), 0);
  File reader(at("pipe.npy"), O_RDONLY | O_NONBLOCK, "pipe");
  save(at("pipe.npy"), Words{4, 5});
  EXPECT_EQ(load<std::uint32_t>(put("a.npy", reader.read_some())), (Words{4, 5}));
}

TEST_F(Npy, ReachesElementsPastFourBillion) {
  constexpr std::uint64_t kHole = (std::uint64_t{1} << 32) + 1;
  const std::string header = npy_bytes(npy_dictionary("|u1", "(4294967298,)"));
  std::filesystem::resize_file(put("a.npy", header), header.size() + kHole);
  std::ofstream(at("a.npy"), std::ios::app) << '*';
  std::byte last{};
  open_array(at("a.npy"), kTypeOf<float>)->read(kHole, {&last, 1});
  EXPECT_EQ(last, std::byte{'*'});
}

TEST_F(Npy, RefusesWhatItCannotUse) {
  const auto holding = [](const char* descr, const char* shape) {
    return npy_bytes(npy_dictionary(descr, shape), std::string(16, '\0'));
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {holding("|O", "(1,)"), "pickled"},
      {holding("<c32", "(1,)"), "extended-precision"},
      {holding("<f16", "(1,)"), "extended-precision"},
      {holding("<U1", "(1,)"), "strings"},
      {holding("<M8[ns]", "(1,)"), "dates"},
      {holding("<i3", "(1,)"), "unknown type"},
      {holding("<f4", "(2, 3)"), "claims 6 elements"},
      {holding("<f4", "(0,)"), "empty array"},
      {holding("<f4", "(5,)"), "claims 5 elements of f32, and the file holds 4"},
      {holding("<f4", "(-1,)"), "header, byte 61: the shape"},
      {holding("<f4", "(4611686018427387905,)"), "larger than any file"},
      {holding("<f4", "(4294967296, 4294967296)"), "larger than any file"},
      {holding("<f4", "(18446744073709551617,)"), "the shape"},
      {npy_bytes("{'descr': [('a', '<f4')], 'shape': (1,)}"), "structured"},
      {npy_bytes("{'descr': '<f4'}"), "missing"},
      {npy_bytes(npy_dictionary("<f4", "(1,)"), "1234", 4), "version 4"},
      {std::string("\x93NUMPY\2\0\xff\xff\xff\xff{", 13), "4294967307 bytes long"},
      {"1\n2\n", "does not begin as a .npy file"},
      {"PK\3\4", "zip archive"},
      {"", "a.npy: is empty"}};
  for (const auto& [bytes, cause] : cases) EXPECT_TRUE(refuses_to_open(put("a.npy", bytes), cause));
}

TEST_F(Npy, RefusesEveryTruncation) {
  const std::string whole = npy_bytes(npy_dictionary("<f4", "(2,)"), "12345678");
  for (std::size_t length = 1; length < whole.size(); ++length) {
    EXPECT_TRUE(refuses_to_open(put("a.npy", whole.substr(0, length)), "a.npy: truncated")) << length;
  }
}

TEST_F(Npy, NoticesAFileCutShortWhileOpen) {
  save(at("a.npy"), Words{4, 5});
  const auto reader = open_array(at("a.npy"), kTypeOf<float>);
  std::filesystem::resize_file(at("a.npy"), 130);
  std::vector<std::byte> into(8);
  EXPECT_TRUE(refuses([&] { reader->read(0, into); }, "byte 130: the file was cut short"));
}

}  // namespace
}  // namespace breakeven::io
