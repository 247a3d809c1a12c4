#include "web/form_words.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text/text.hpp"

namespace pricefeed::web {
namespace {

constexpr auto box_labels = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"url", "The feed's address"},
    {"name", "Name"},
    {"contact", "Contact for faults"},
    {"currency", "Currency"},
    {"country", "Country of shipping"},
    {"feed.preset", "Dialect"},
    {"feed.decimal_mark", "Decimal mark"},
    {"feed.record", "One offer's element or path"},
    {"feed.delimiter", "CSV separator"},
    {"feed.encoding", "Encoding"},
    {"feed.member", "File in an archive"},
    {"feed.sheet", "Sheet of a workbook"},
    {"feed.ignore", "Source fields that do not matter"},
    {"download.page_parameter", "Parameter that numbers pages"},
    {"filter", "Take a record only if"},
    {"rules", "Rules"},
    {"type", "Type"},
    {"format", "Date format"},
    {"regex", "Regex"},
    {"explode", "Split into a list at"},
    {"implode", "Join a list with"},
    {"multiply", "Multiply by"},
    {"round", "And round to decimals"},
    {"default", "If it is empty"},
    {"value", "Always this value"},
    {"map", "Value map"},
    {"unmapped", "If the map lacks it"},
});

/// `fields.price.regex` is `"Regex" of price`.
std::string box_of(std::string_view key) {
  if (!key.starts_with("fields.")) {
    const std::string_view label =
        !label_of(key).empty() ? label_of(key) : label_of(key.substr(0, key.find_first_of(".[")));
    return fmt::format("\"{}\"", label.empty() ? key : label);
  }
  key.remove_prefix(key.find('.') + 1);
  const std::size_t dot = key.rfind('.');
  const std::string_view label = dot != std::string_view::npos ? label_of(key.substr(dot + 1)) : "";
  return label.empty() ? fmt::format("The rule of {}", key)
                       : fmt::format("\"{}\" of {}", label, key.substr(0, dot));
}

/// What takes the place of a sentence that says which line to write in a file.
std::string advice_for(std::string_view sentence) {
  const auto* box = std::ranges::find_if(box_labels, [&](const auto& one) {
    const std::size_t dot = one.first.find('.');
    return dot != std::string_view::npos &&
           sentence.find(one.first.substr(dot + 1)) != std::string_view::npos &&
           sentence.find(fmt::format("[{}]", one.first.substr(0, dot))) != std::string_view::npos;
  });
  return box != box_labels.end()
             ? fmt::format("See \"{}\" under \"How the file is read\" below.", box->second)
         : sentence.find("[fields]") != std::string_view::npos
             ? "Choose or convert its source under Fields below."
         : sentence.find('[') != std::string_view::npos
             ? "This form has no box for that, so ask the site's operator."
             : "";
}

}  // namespace

std::string_view label_of(std::string_view key) {
  const auto* found = std::ranges::find(box_labels, key, [](const auto& one) { return one.first; });
  return found != box_labels.end() ? found->second : "";
}

std::string in_form_words(std::string message) {
  static const RE2 origin(R"(^Your change(?:, in the place of \S+:\d+)?: )");
  static const RE2 partner(R"(goes with (type = "\w+"|multiply|a map) only)");
  static const RE2 of_files(R"(under \[|`pricefeed|with unblock|price_grace|line of settings)");
  if (RE2::Replace(&message, origin, "")) {
    const std::string key = message.substr(0, message.find(' '));
    message.replace(0, key.size(),
                    key.find('.') != std::string::npos || !label_of(key).empty() ? box_of(key) : key);
    RE2::Replace(&message, partner, "does not go with what is in the field's other boxes");
  }
  std::vector<std::string> sentences;
  for (std::string_view rest = trim(message); !rest.empty();) {
    const std::string_view sentence = rest.substr(0, std::min(rest.find(". "), rest.size() - 1) + 1);
    rest = trim(rest.substr(sentence.size()));
    if (std::string said =
            RE2::PartialMatch(sentence, of_files) ? advice_for(sentence) : std::string(sentence);
        !said.empty() && std::ranges::count(sentences, said) == 0) {
      sentences.push_back(std::move(said));
    }
  }
  return joined(sentences, " ", std::identity());
}

}  // namespace pricefeed::web
