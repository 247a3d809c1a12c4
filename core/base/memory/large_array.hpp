#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace pricefeed {

/// Each throws std::bad_alloc. A large block is mapped by itself: it grows without a copy, goes back to the
/// system when freed, and gets huge pages, without which every random access misses the TLB too.
void* resize_block(void* block, std::size_t old_size, std::size_t new_size);
void free_block(void* block, std::size_t size) noexcept;

/// A vector for millions of plain values, which never holds two copies of them.
template <class T>
requires std::is_trivially_copyable_v<T>
class LargeArray {
 public:
  LargeArray() = default;
  LargeArray(std::size_t size, const T& value) {
    reserve(size);
    std::fill_n(data_, size_ = size, value);
  }
  LargeArray(LargeArray&& other) noexcept { swap(other); }
  LargeArray& operator=(LargeArray&& other) noexcept {
    swap(other);
    return *this;
  }
  ~LargeArray() { free_block(data_, capacity_ * sizeof(T)); }

  void reserve(std::size_t capacity) {
    if (capacity > capacity_) {
      data_ = static_cast<T*>(resize_block(data_, capacity_ * sizeof(T), capacity * sizeof(T)));
      capacity_ = capacity;
    }
  }

  void append(std::span<const T> values) {
    if (size_ + values.size() > capacity_) {
      reserve(std::max(2 * capacity_, size_ + values.size()));
    }
    std::copy(values.begin(), values.end(), data_ + size_);
    size_ += values.size();
  }

  void push_back(const T& value) { append({&value, 1}); }

  template <class Predicate>
  void erase_if(const Predicate& predicate) {
    size_ = static_cast<std::size_t>(std::remove_if(begin(), end(), predicate) - begin());
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }

 private:
  void swap(LargeArray& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// How many items ahead a loop over scattered memory asks for what it will need.
inline constexpr std::size_t prefetch_distance = 16;

inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC takes a function that only prefetches for one without effect, and drops the call.
}

}  // namespace pricefeed
