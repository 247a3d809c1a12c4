#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// A JSON value whose numbers keep the digits that they were written with, and whose members are in the order
/// of their keys. So two texts that differ only in that order, or in white space, are written the same.
struct Json {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  /// Throws std::invalid_argument, also for over 256 levels or a million values. Of members with one key the
  /// last counts.
  static Json parse(std::string_view text);

  /// An object's member; null when there is none, or it is JSON's null.
  const Json* find(std::string_view member) const;

  bool is(Kind wanted) const { return kind == wanted; }
  bool is_text_or_number() const { return kind == Kind::string || kind == Kind::number; }

  std::string str() const;

  Kind kind = Kind::null;
  std::string text{};  ///< Of a string, a number or a truth value.
  std::string key{};   ///< Of an object's member.
  std::vector<Json> items{};
};

}  // namespace pricefeed
