#include "feed/mapping/pattern.hpp"

#include <array>
#include <chrono>
#include <ctime>
#include <stdexcept>
#include <vector>

#include <re2/re2.h>

#include "base/text/text.hpp"

namespace pricefeed {
namespace {

/// Splits a rule at each slash that is not written `\/`. Other escapes stay for RE2.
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

/// Translates `$1`, `${1}` and `$$` into RE2's `\1`. A backslash, single or doubled, stands for itself.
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

/// One search is linear, but replacing all matches searches once for each. With `<[^>]*>|\s+` on many a `<`
/// without its `>`, every search reads to the end. RE2 does not tell how far it has read, so its time is
/// measured, from when the searches could have read a great deal.
class SearchBudget {
 public:
  explicit SearchBudget(std::size_t text_size)
      : allowance_(base + per_byte * static_cast<std::int64_t>(text_size)) {}

  bool allows_search_of(std::size_t size) {
    if (unmeasured_bytes_ += size; unmeasured_bytes_ < measure_every) {
      return true;
    }
    unmeasured_bytes_ = 0;
    timespec used{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const auto now = std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
    if (deadline_ == std::chrono::nanoseconds::max()) {
      deadline_ = now + allowance_;
    }
    return now < deadline_;
  }

 private:
  static constexpr std::chrono::milliseconds base{50};
  static constexpr std::chrono::microseconds per_byte{2};
  static constexpr std::size_t measure_every = std::size_t{16} << 20;

  std::chrono::nanoseconds allowance_;
  std::chrono::nanoseconds deadline_ = std::chrono::nanoseconds::max();
  std::size_t unmeasured_bytes_ = 0;
};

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

std::optional<std::string> Pattern::rewritten(std::string_view text) const {
  std::array<re2::StringPiece, 10> groups;
  const int count = 1 + RE2::MaxSubmatch(*rewrite_);
  SearchBudget budget(text.size());
  std::string result;
  std::size_t copied = 0;  // Where the last match has ended.
  bool has_matched = false;
  for (std::size_t from = 0; from <= text.size();) {
    if (!budget.allows_search_of(text.size() - from)) {
      return std::nullopt;
    }
    if (!regex_->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), count)) {
      break;
    }
    const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
    // An empty match right after another does not count.
    if (groups[0].empty() && has_matched && begin == copied) {
      from = begin + (begin < text.size() ? first_character(text.substr(begin)).size : 1);
      continue;
    }
    regex_->Rewrite(&result.append(text.substr(copied, begin - copied)), *rewrite_, groups.data(), count);
    from = copied = begin + groups[0].size();
    has_matched = true;
  }
  return has_matched ? if_whole(result.append(text.substr(copied))) : fallback_.value_or(std::string(text));
}

std::optional<std::string> Pattern::apply(std::string_view text) const {
  if (rewrite_) {
    return rewritten(text);
  }
  std::array<re2::StringPiece, 2> groups;
  const int count = regex_->NumberOfCapturingGroups() > 0 ? 2 : 1;
  if (!regex_->Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), count)) {
    return std::nullopt;
  }
  return if_whole(groups.at(count == 2 ? 1 : 0).as_string());
}

}  // namespace pricefeed
