// The sums that breakeven::Scan offers ready compiled, so that its header needs no nvcc.
#include <breakeven/scan.hpp>

#include "kernels/scan/tuned/runner.cuh"

namespace breakeven {
namespace {

using gpu::tuned_scan::Form;
using gpu::tuned_scan::Plus;
using gpu::tuned_scan::Runner;

// Signed integers add to the same bits as unsigned ones, which may wrap. So one kernel serves each width.
template <class T>
using AddedAs = std::conditional_t<std::is_floating_point_v<T>, T,
                                   std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

}  // namespace

template <class T>
struct Scan<T>::Scratch {
  using Item = AddedAs<T>;
  using Sum = AddedAs<Total>;
  Runner<Item, Plus, Sum> runner;

  explicit Scratch(std::uint64_t max_size) : runner(max_size, 0, {}) {}

  void run(Form form, std::span<const T> in, std::span<T> out, Stream stream, Carry carry) {
    runner.run(form, {reinterpret_cast<const Item*>(in.data()), in.size()},
               {reinterpret_cast<Item*>(out.data()), out.size()}, stream,
               {reinterpret_cast<const Sum*>(carry.before), reinterpret_cast<Sum*>(carry.after)});
  }
};

template <class T>
Scan<T>::Scan(std::uint64_t max_size) : scratch_(std::make_unique<Scratch>(max_size)) {}
template <class T>
Scan<T>::Scan(Scan&&) noexcept = default;
template <class T>
Scan<T>& Scan<T>::operator=(Scan&&) noexcept = default;
template <class T>
Scan<T>::~Scan() = default;

template <class T>
void Scan<T>::exclusive(std::span<const T> in, std::span<T> out, Stream stream, Carry carry) {
  scratch_->run(Form::kExclusive, in, out, stream, carry);
}

template <class T>
void Scan<T>::inclusive(std::span<const T> in, std::span<T> out, Stream stream, Carry carry) {
  scratch_->run(Form::kInclusive, in, out, stream, carry);
}

template class Scan<int>;
template class Scan<long>;
template class Scan<long long>;
template class Scan<unsigned>;
template class Scan<unsigned long>;
template class Scan<unsigned long long>;
template class Scan<float>;
template class Scan<double>;

}  // namespace breakeven
