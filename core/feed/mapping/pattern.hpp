#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace pricefeed {

/// A regular expression, in RE2's syntax, and what to do with it.
class Pattern {
 public:
  /// Both factories throw std::invalid_argument, which says what is wrong.
  static Pattern regex(std::string_view text);

  /// A regex, `t/REGEXP/REPLACEMENT` or `t/REGEXP/REPLACEMENT/DEFAULT`.
  static Pattern rule(std::string_view text);

  bool is_found_in(std::string_view text) const;

  /// The first group, or the rewritten text. Nothing when a regex that extracts does not match, a
  /// character would be cut in two, or the rewriting takes far longer than the text warrants.
  std::optional<std::string> apply(std::string_view text) const;

  /// Whether it makes something of an empty value too.
  bool has_default() const { return fallback_.has_value(); }

 private:
  std::optional<std::string> rewritten(std::string_view text) const;

  std::shared_ptr<const re2::RE2> regex_;
  std::optional<std::string> rewrite_;  ///< In RE2's notation.
  std::optional<std::string> fallback_;
};

}  // namespace pricefeed
