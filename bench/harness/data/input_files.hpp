// The files that fill a benchmark's inputs, and how their shapes set the size of the problem.
#pragma once

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// In a file, an element is `count` numbers along a last dimension of their own, unless it is one number. A
// struct of mixed types is its bytes, and a bfloat16 its bits.
struct Stored {
  Type type;
  std::uint64_t count;
};
Stored stored_as(const Element& element);

// What --input and --output are given: a location, with "name=" before it where that is one of the arrays.
struct NamedFile {
  std::string array;
  std::string location;
};
std::vector<NamedFile> named_files(const std::vector<std::string>& texts,
                                   const std::vector<DescriptionPtr>& descriptions);

// The files do not suit a workload. They may suit another, so its rows are only left out.
struct Misfit : std::runtime_error {
  Misfit(const std::string& reason, bool near_miss) : std::runtime_error(reason), near(near_miss) {}
  bool near;  // it takes these files by number or name, and so it is probably the one that was meant
};

class InputFiles {
 public:
  // Opens the files of --input and of from_file(). Throws UsageError.
  InputFiles(const Settings& settings, const std::vector<DescriptionPtr>& descriptions);

  bool given() const { return !given_.empty(); }
  std::vector<std::string> warnings() const;
  // Of one workload's types, the one that suits the files of --input best.
  DescriptionPtr best_of(const std::vector<DescriptionPtr>& family) const;
  // The problem with its files, and with the axes that their shapes set. Throws Misfit.
  Problem fit(Problem problem, const std::vector<DescriptionPtr>& family) const;

 private:
  // The location for each array that has one. Throws Misfit.
  std::map<std::size_t, std::string> locations_for(const Description& description) const;
  void require_type(const Problem& problem, const std::vector<DescriptionPtr>& family) const;

  std::vector<NamedFile> given_;
  std::vector<std::string> types_;
  std::map<std::string, std::shared_ptr<const io::ArrayReader>> readers_;
};

}  // namespace breakeven::harness
