#include "base/memory/large_array.hpp"

#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

namespace pricefeed {

constexpr std::size_t huge_page = std::size_t{2} << 20;

void* resize_block(void* block, std::size_t old_size, std::size_t new_size) {
  void* resized = nullptr;
  if (new_size < huge_page) {
    resized = std::realloc(block, new_size);
  } else if (old_size >= huge_page) {
    resized = ::mremap(block, old_size, new_size, MREMAP_MAYMOVE);
  } else if (resized = ::mmap(nullptr, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             resized != MAP_FAILED) {
    ::madvise(resized, new_size, MADV_HUGEPAGE);
    std::copy_n(static_cast<char*>(block), old_size, static_cast<char*>(resized));
    std::free(block);
  }
  if (resized == nullptr || resized == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return resized;
}

void free_block(void* block, std::size_t size) noexcept {
  size < huge_page ? std::free(block) : static_cast<void>(::munmap(block, size));
}

}  // namespace pricefeed
