// Damages good files at random. A parser must answer with a sound result or a FileError of one line.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "bench/io/npy_header.hpp"
#include "bench/io/text_parser.hpp"
#include "tests/io/npy_bytes.hpp"

namespace breakeven::io {
namespace {

using Strings = std::vector<std::string>;

std::string mutate(std::string text, const Strings& tokens, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    const std::string& token = tokens[random() % tokens.size()];
    switch (random() % 5) {
      case 0:
        text.replace(at, 1, 1, static_cast<char>(random()));
        break;
      case 1:
        text.erase(at, 1 + random() % 4);
        break;
      case 2:
        text.insert(at, token);
        break;
      case 3:
        text.replace(at, token.size(), token);
        break;
      default:
        text.resize(at);
    }
  }
  return text;
}

template <class Check>
void fuzz(const Strings& seeds, const Strings& tokens, Check check) {
  constexpr int kRounds = 50'000;
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < kRounds && !testing::Test::HasFailure(); ++round) {
    const std::string text = mutate(seeds[round % seeds.size()], tokens, random);
    const std::vector<char> exact(text.begin(),
                                  text.end());  // no spare bytes to hide an overrun from a sanitizer
    try {
      EXPECT_TRUE(check(std::string_view(exact.data(), exact.size()))) << testing::PrintToString(text);
    } catch (const FileError& error) {
      const std::string_view message = error.what();
      EXPECT_TRUE(message.starts_with("file: ") && message.size() < 300 && message.find('\n') == message.npos)
          << message;
      ++refused;
    }
  }
  // Both outcomes must be common, or the mutations are testing little.
  EXPECT_GT(refused, kRounds / 100);
  EXPECT_LT(refused, kRounds - kRounds / 100);
}

TEST(Fuzz, AnAcceptedNpyHeaderFitsItsFile) {
  const std::string data(24, 'x');
  const Strings seeds{npy_bytes(npy_dictionary("<f4", "(6,)"), data),
                      npy_bytes(npy_dictionary(">i8", "(1, 3)"), data, 2),
                      npy_bytes(npy_dictionary("|u1", "(9L, 1L)"), data, 3)};
  const Strings tokens{
      "'", "\"", "(", ")", ",", "[", "}", " ", "0", "9", "-", "True", "4611686018427387904", "\xff\xff"};
  fuzz(seeds, tokens, [](std::string_view file) {
    const auto [layout, foreign, fortran, offset] = parse_npy_header(file, file.size(), "file");
    return is_supported(layout.type) && layout.size >= 1 && offset <= file.size() &&
           layout.size <= (file.size() - offset) / layout.type.bytes;
  });
}

TEST(Fuzz, AcceptedTextMeansTheSameWithOtherLineEnds) {
  const Strings seeds{"1\n-2\n30\n", "Title\r\n\"x\"\r\n1.5e3 # note\r\n'2'\r\n", "1,2,3,400", "1; 2; nan",
                      "7\t8\t9"};
  const Strings tokens{",",           ";", "\t", " ", "\n",     "\r",  "\"", "'",    "#",
                       "+",           "-", ".",  "e", "e99999", "inf", "NA", ",000", "18446744073709551615",
                       "\xef\xbb\xbf"};
  for (const ElementType type : {ElementType{'f', 4}, {'f', 8}, {'u', 4}, {'i', 8}}) {
    fuzz(seeds, tokens, [&](std::string_view text) {
      const ParsedText parsed = parse_text(text, type, "file");
      std::string respelled(text);
      std::ranges::replace(respelled, '\n', '\r');
      ParsedText again{};
      EXPECT_NO_THROW(again = parse_text(respelled + "\n", type, "file"));
      return !parsed.bytes.empty() && parsed.bytes.size() % type.bytes == 0 && again.bytes == parsed.bytes;
    });
  }
}

}  // namespace
}  // namespace breakeven::io
