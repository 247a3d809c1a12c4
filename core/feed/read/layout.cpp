#include "feed/read/layout.hpp"

#include <array>

#include <re2/re2.h>

#include "base/text/text.hpp"
#include "feed/read/formats.hpp"

namespace pricefeed {
namespace {

bool is_html(std::string_view head) {
  const std::string text = ascii_lower(head);
  std::string_view rest = text;
  while (rest.starts_with("<?") || rest.starts_with("<!--")) {
    const std::string_view closer = rest.starts_with("<?") ? "?>" : "-->";
    const std::size_t end = rest.find(closer);
    rest = end == std::string_view::npos ? "" : trim(rest.substr(end + closer.size()));
  }
  constexpr std::array tags{"<html", "<head", "<body", "<script", "<meta", "<title",
                            "<div",  "<h1",   "<br",   "<b",      "<p"};
  return rest.starts_with("<!doctype html") ||
         std::ranges::count(tags, rest.substr(0, rest.find_first_of("> /\r\n"))) > 0;
}

void refuse_other_formats(std::string_view head) {
  constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xD0\xCF\x11\xE0", "an old Excel workbook (xls), one with a password, or another office document"},
      {"%PDF", "a PDF"},
      {"{\\rtf", "rich text (RTF), as a word processor saves it, and not plain text"},
      {"Rar!", "a RAR archive"},
      {"7z\xBC\xAF", "a 7z archive"},
  });
  for (const auto& [signature, what] : signatures) {
    if (head.starts_with(signature)) {
      throw Refusal::with_fix(Code::format_unknown, "The file is {}.", what);
    }
  }
  static const RE2 comment_before_json(
      R"((?:(?://|#).*\n\s*|(?s:/\*.*?\*/|<!--.*?-->)\s*)+(?:\{\s*"|\[\s*\{))", RE2::Latin1);
  if (re2::StringPiece start(head); RE2::Consume(&start, comment_before_json)) {
    throw Refusal(Code::json_malformed,
                  "The file starts with a comment, which JSON does not allow. Take it out.", {1});
  }
  if (is_html(head)) {
    throw Refusal::with_fix(Code::html_page, "An HTML page, not a feed.");
  }
}

}  // namespace

std::string_view name_of(Format format) {
  return format == Format::csv ? "CSV" : format == Format::xml ? "XML" : "JSON";
}

bool mentions_other_costs(std::string_view text) {
  static const RE2 words(
      "(?i)ship|deliver|freight|verzend|versand|livraison|pay|fee(?:[^d]|$)|cost|threshold|exchange|budget");
  return RE2::PartialMatch(text, words);
}

Layout detect_layout(const FeedText& text, const ReadOptions& options,
                     const FindEssentials& find_essentials) {
  const std::string bytes = text.head(4096);
  const std::string_view head = trim(bytes);
  refuse_other_formats(head);
  // A CSV header may start with a bracket too, but then goes on with a word.
  if (head.starts_with('{') || (head.starts_with('[') && !is_letter(std::string(trim(head.substr(1)))[0]))) {
    return detect_json_layout(text, options, find_essentials);
  }
  return head.starts_with('<') ? detect_xml_layout(text, options, find_essentials)
                               : detect_csv_layout(text, options, find_essentials);
}

}  // namespace pricefeed
