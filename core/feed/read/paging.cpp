#include "feed/read/paging.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/language/word_lists.hpp"
#include "base/text/text.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {

namespace {

std::string last_key_of(std::string_view path) {
  return name_key(path.substr(path.find_last_of("/:") + 1));
}

bool ends_in_one_of(std::string_view path, std::string_view keys) {
  return std::ranges::count(split(keys, " "), last_key_of(path)) > 0;
}

}  // namespace

bool is_record_count(std::string_view path) {
  static const Phrases names("names", {"record_count"});
  static const RE2 other_things("(?i)categor|kategor|review|rating|brand|facet|filter");
  return names.contains(last_key_of(path)) && !RE2::PartialMatch(path, other_things);
}

bool is_page_count(std::string_view path) {
  static const Phrases names("names", {"page_count"});
  return names.contains(last_key_of(path));
}

bool is_page_size(std::string_view path) {
  return ends_in_one_of(path, "limit perpage pagesize");
}

bool reports_failure(std::string_view path, std::string_view text) {
  static const RE2 error("(?i)(^|/)(errors?|exception|fault)(_?(message|msg|code))?(/|$)");
  static const RE2 bad_status(R"((?i)error|fail\w*|[45]\d\d)");
  const bool is_false = ascii_lower(text) == "false";
  const bool says_no = is_false || text == "0";
  return ends_in_one_of(path, "success ok issuccess succeeded") ? says_no
         : ends_in_one_of(path, "status statuscode code result ack")
             ? is_false || RE2::FullMatch(text, bad_status)
             : RE2::PartialMatch(path, error) && !text.empty() && !says_no;
}

bool is_about_next_page(std::string_view path) {
  const std::string key = last_key_of(path);
  return key == "next" || key == "nexturl" || key == "nexthref" || key.starts_with("nextpage") ||
         key.ends_with("nextlink");
}

bool is_next_address(std::string_view path, std::string_view text) {
  const bool is_in_link =
      ends_in_one_of(path, "href url uri link") && is_about_next_page(path.substr(0, path.rfind('/')));
  // A cursor may have slashes and equals signs too, but no question mark.
  const bool is_address = text.starts_with("http://") || text.starts_with("https://") ||
                          text.find('?') != std::string_view::npos ||
                          (text.starts_with('/') && !text.ends_with('=')) || text.ends_with(".json");
  return is_address && (is_in_link || is_about_next_page(path));
}

}  // namespace pricefeed
