#pragma once

#include <cstddef>
#include <string>

namespace pricefeed {

/// What is empty is worked out from the feed.
struct ReadOptions {
  std::string record{};
  std::string delimiter{};
  std::string quote = "\"";  ///< Empty for a file without quoting.
  std::string encoding{};
  std::string member{};  ///< The files to take from an archive. It and the next may have a `*`.
  std::string sheet{};
  bool is_pushed = false;  ///< The records are the objects at the top, and all their names count.
};

inline constexpr std::size_t max_depth = 256;
inline constexpr std::size_t max_name_size = 1000;  ///< Of an XML name, or of a path to a value.

// The fuzzers get tiny sizes, so that their short inputs cross each of them.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr std::size_t max_record_size = 512;
inline constexpr std::size_t max_head_size = 128;
inline constexpr std::size_t window_size = 64;
#else
inline constexpr std::size_t max_record_size = std::size_t{16} << 20;
inline constexpr std::size_t max_head_size = std::size_t{256} << 10;  ///< Within which a CSV header ends.
inline constexpr std::size_t window_size = std::size_t{256} << 10;    ///< How much text is read at a time.
#endif

}  // namespace pricefeed
