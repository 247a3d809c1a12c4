#include "mapping/pattern.hpp"

#include <array>
#include <stdexcept>
#include <vector>

#include <re2/re2.h>

#include "model/text.hpp"

namespace pricefeed {
namespace {

/// At each slash that is not written `\/`. Other escapes stay for RE2.
std::vector<std::string> parts_of(std::string_view text) {
  std::vector<std::string> parts(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      parts.back() += text[at + 1] == '/' ? "/" : text.substr(at, 2);
      ++at;
    } else if (text[at] == '/') {
      parts.emplace_back();
    } else {
      parts.back() += text[at];
    }
  }
  return parts;
}

/// From `$1`, `${1}` and `$$` to RE2's `\1`. A backslash, single or doubled, is itself.
std::string rewrite_of(std::string_view replacement) {
  std::string rewrite;
  for (std::string_view rest = replacement; !rest.empty();) {
    std::size_t used = 2;
    if (rest.size() > 1 && rest[0] == '$' && is_digit(rest[1])) {
      rewrite.append("\\") += rest[1];
    } else if (rest.size() > 3 && rest.starts_with("${") && is_digit(rest[2]) && rest[3] == '}') {
      rewrite.append("\\") += rest[2];
      used = 4;
    } else {
      rewrite += rest[0] == '\\' ? "\\\\" : rest.substr(0, 1);
      used = rest.starts_with("$$") || rest.starts_with("\\\\") ? 2 : 1;
    }
    rest.remove_prefix(used);
  }
  return rewrite;
}

/// RE2's `\C` and `\B` match within a character, and so can cut it in two.
std::optional<std::string> if_whole(std::string text) {
  return find_invalid_utf8(text) == std::string::npos ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

Pattern Pattern::regex(std::string_view text) {
  Pattern pattern;
  pattern.regex_ = std::make_shared<const RE2>(text, RE2::Quiet);
  if (!pattern.regex_->ok()) {
    throw std::invalid_argument(pattern.regex_->error());
  }
  return pattern;
}

Pattern Pattern::rule(std::string_view text) {
  if (!text.starts_with("t/")) {
    return regex(text);
  }
  const std::vector<std::string> parts = parts_of(text.substr(2));
  if (parts.size() < 2 || parts.size() > 3) {
    throw std::invalid_argument(
        "it must be t/REGEXP/REPLACEMENT or t/REGEXP/REPLACEMENT/DEFAULT, with \\/ for a slash");
  }
  Pattern pattern = regex(parts[0]);
  pattern.rewrite_ = rewrite_of(parts[1]);
  if (std::string error; !pattern.regex_->CheckRewriteString(*pattern.rewrite_, &error)) {
    throw std::invalid_argument("the replacement names a group that the expression does not have");
  }
  if (parts.size() == 3) {
    pattern.fallback_ = parts[2];
  }
  return pattern;
}

bool Pattern::is_found_in(std::string_view text) const {
  return RE2::PartialMatch(text, *regex_);
}

std::optional<std::string> Pattern::apply(std::string_view text) const {
  if (rewrite_) {
    std::string result(text);
    return RE2::GlobalReplace(&result, *regex_, *rewrite_) > 0 ? if_whole(result)
                                                               : fallback_.value_or(result);
  }
  std::array<re2::StringPiece, 2> groups;
  const int count = regex_->NumberOfCapturingGroups() > 0 ? 2 : 1;
  if (!regex_->Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), count)) {
    return std::nullopt;
  }
  return if_whole(groups.at(count == 2 ? 1 : 0).as_string());
}

}  // namespace pricefeed
