// chunked_ rows: from file to file, never holding more than a few pieces.
#include <cstdlib>
#include <filesystem>

#include "bench/harness/check.hpp"
#include "bench/harness/trials/pipeline.hpp"
#include "bench/harness/trials/trials.hpp"

namespace breakeven::harness {
namespace {

// A file that is never committed leaves nothing behind.
std::string temporary_location() {
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::path(folder != nullptr ? folder : "/tmp") / "breakeven.npy";
}

class ChunkedTrial : public Trial {
 public:
  ChunkedTrial(const Case& problem, const Machine& machine, const Variant& variant, const std::string& output)
      : problem_(problem),
        threads_(machine.threads),
        layout_(chunked_layout(problem, machine)),
        location_(output.empty() ? temporary_location() : output),
        pipeline_(problem, variant, layout_, machine) {}

  void call() override {
    file_ = problem_.create_output(location_);
    pipeline_.run_staged([&](const AnyJob& piece) { problem_.fill_inputs(piece, 1); },
                         [&](std::uint64_t first, ConstBytes values) { file_->write(first, values); });
  }

  // Removing the last call's file is no part of this one.
  Sample sample(int, bool may_gate) override {
    file_.reset();
    return Trial::sample(1, may_gate);
  }
  bool has_own_clock() const override { return true; }
  int feeding_threads() const override { return pipeline_.threads(); }

  void poison() override { pipeline_.poison(); }

  Findings verify() override {
    const Arrays room(problem_.resized(layout_.piece), Memory::kHost);
    if (problem_.split().kind == Split::kCombined) return verify_total(room);
    if (const Judge judge = judge_for(problem_)) {
      Verdict verdict;
      for_each_piece(room, [&](const AnyJob& piece) { verdict = submit(judge, with_result(piece)); });
      return findings_of(verdict);
    }
    return verify_pieces(room);
  }

  void save(const std::string&) override { file_->commit(); }

 private:
  void for_each_piece(const Arrays& room, const std::function<void(const AnyJob&)>& visit) const {
    for (std::uint64_t first = 0; first < problem_.n; first += layout_.piece) {
      const AnyJob piece = room.holding({first, std::min(layout_.piece, problem_.n - first)});
      problem_.fill_inputs(piece, threads_);
      visit(piece);
    }
  }

  AnyJob with_result(const AnyJob& piece) const {
    file_->read_back(piece.first, piece.out.bytes);
    return piece;
  }

  Findings verify_pieces(const Arrays& room) const {
    const Block expected(Memory::kHost, static_cast<double>(room.job().out.bytes.size()));
    std::vector<std::byte> carry = problem_.split().identity;
    std::vector<std::byte> next_carry = carry;
    for_each_piece(room, [&](const AnyJob& piece) {
      AnyJob reference = piece;
      reference.out.bytes = expected.bytes().first(piece.out.bytes.size());
      reference.carry_in = carry.data();
      reference.carry_out = next_carry.data();
      run_reference(problem_, reference, threads_);
      carry.swap(next_carry);
      compare(problem_, with_result(piece), reference.out.bytes, threads_);
    });
    return findings_of_result(problem_, {});
  }

  Findings verify_total(const Arrays& room) const {
    std::vector<std::byte> total = problem_.split().identity;
    for_each_piece(room, [&](const AnyJob& piece) {
      run_reference(problem_, piece, threads_);
      problem_.split().fold(total.data(), piece.out.bytes.data(), total.data());
    });
    compare(problem_, with_result(room.job()), total, 1);
    return findings_of_result(problem_, room.job().out);
  }

  Case problem_;
  int threads_;
  Layout layout_;
  std::string location_;
  Pipeline pipeline_;
  std::unique_ptr<io::ArrayWriter> file_;
};

}  // namespace

TrialPtr make_chunked_trial(CaseData& data, const Variant& variant, const std::string& output) {
  return std::make_unique<ChunkedTrial>(data.problem(), data.machine(), variant, output);
}

}  // namespace breakeven::harness
