// A folder for each test, and short ways to say what a file holds.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "bench/io/array_file.hpp"

namespace breakeven::io {

template <class T>
inline constexpr ElementType kTypeOf{std::is_floating_point_v<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u'),
                                     sizeof(T)};

class InFolder : public testing::Test {
 protected:
  InFolder() {
    std::string pattern = testing::TempDir() + "breakeven-io-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    folder_ = pattern;
  }
  ~InFolder() override { std::filesystem::remove_all(folder_); }

  std::string at(const std::string& name) const { return folder_ / name; }

  std::string put(const std::string& name, std::string_view bytes) const {
    std::ofstream(at(name), std::ios::binary) << bytes;
    return at(name);
  }

  std::string contents(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(at(name), std::ios::binary).rdbuf();
    return bytes.str();
  }

  using Names = std::set<std::string>;
  Names names() const {
    Names found;
    for (const auto& entry : std::filesystem::directory_iterator(folder_))
      found.insert(entry.path().filename());
    return found;
  }

 private:
  std::filesystem::path folder_;
};

// While it lives, no file can grow past `bytes`: a full disk that needs no privileges.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

template <class T>
std::vector<T> load(const std::string& location) {
  const auto reader = open_array(location, kTypeOf<T>);
  EXPECT_EQ(reader->type(), kTypeOf<T>) << location;
  std::vector<T> values(reader->size());
  reader->read(0, std::as_writable_bytes(std::span(values)));
  return values;
}

template <class T>
void save(const std::string& location, const std::vector<T>& values) {
  const auto writer = create_array(location, kTypeOf<T>, {values.size()});
  writer->write(0, std::as_bytes(std::span(values)));
  writer->commit();
}

inline std::string load_bytes(const ArrayReader& reader) {
  std::string bytes(reader.size() * reader.type().bytes, '\0');
  reader.read(0, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

// Passes if every piece of an array of int32 is that piece of `values`.
inline testing::AssertionResult gives_every_piece(const ArrayReader& reader,
                                                  std::span<const std::int32_t> values) {
  for (std::size_t first = 0; first <= values.size(); ++first) {
    for (std::size_t count = 0; first + count <= values.size(); ++count) {
      std::vector<std::int32_t> piece(count);
      reader.read(first, std::as_writable_bytes(std::span(piece)));
      if (!std::ranges::equal(piece, values.subspan(first, count))) {
        return testing::AssertionFailure()
               << count << " from " << first << ": " << testing::PrintToString(piece);
      }
    }
  }
  return testing::AssertionSuccess();
}

// Passes if `action` throws a FileError of one line that holds `words`.
template <class Action>
testing::AssertionResult refuses(Action action, std::string_view words) {
  try {
    action();
  } catch (const FileError& error) {
    const std::string message = error.what();
    if (message.find(words) != std::string::npos && message.find('\n') == std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "expected \"" << words << "\" in: " << message;
  }
  return testing::AssertionFailure() << "expected a refusal with \"" << words << '"';
}

inline testing::AssertionResult refuses_to_open(const std::string& location, std::string_view words) {
  return refuses([&] { open_array(location, kTypeOf<float>); }, words);
}

}  // namespace breakeven::io
