#include "search/terms.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "model/gtin.hpp"
#include "search/links.hpp"
#include "text/text.hpp"

namespace pricefeed {

namespace {

/// A word's runs of letters and of digits: "wh-1000xm4" has wh, 1000, xm and 4. In a script that has no
/// spaces, each character is one.
std::vector<std::string> parts_of(std::string_view word) {
  enum class Kind : std::uint8_t { sign, letter, digit, ideograph };
  constexpr std::int32_t first_ideograph = 0x2E80;
  std::vector<std::string> parts;
  for (Kind last = Kind::sign; !word.empty();) {
    const bool is_ascii = static_cast<unsigned char>(word.front()) < 0x80;
    const Character next = is_ascii ? Character{word.front(), 1} : first_character(word);
    const Kind kind = next.code >= first_ideograph           ? Kind::ideograph
                      : is_digit(word.front())               ? Kind::digit
                      : !is_ascii || is_letter(word.front()) ? Kind::letter
                                                             : Kind::sign;
    if (kind != Kind::sign) {
      (kind == last && kind != Kind::ideograph ? parts.back() : parts.emplace_back())
          .append(word.substr(0, next.size));
    }
    last = kind;
    word.remove_prefix(next.size);
  }
  return parts;
}

std::string in_one_piece(const std::vector<std::string>& parts) {
  return joined(parts, "", std::identity());
}

std::string id_term(std::string_view id) {
  return "_i" + in_one_piece(parts_of(plain_letters(id)));
}
std::string gtin_term(const Gtin& gtin) {
  return fmt::format("_g{}", gtin.number());
}

Probe single_term(std::string_view by, std::string term) {
  return {by, {Probe::Word{Probe::Spelling{{std::move(term)}}}}};
}

void add_code_probes(std::string_view text, std::vector<Probe>& probes) {
  probes.push_back(single_term("id", id_term(text)));
  if (const auto gtin = Gtin::parse(text)) {
    probes.push_back(single_term("gtin", gtin_term(*gtin)));
  }
}

Probe probe_for_words(std::string_view text, WordFit fit, bool by_start) {
  constexpr std::size_t longest_text = 300;
  constexpr std::size_t shortest_start = 3;
  const std::string plain = plain_letters(shortened(text, longest_text));
  std::vector<std::string_view> words = split(plain, " \t\n");
  if (text.size() > longest_text && words.size() > 1) {
    words.pop_back();  // It may be cut in two.
  }
  Probe probe{"title", {}};
  for (const std::string_view word : words) {
    const std::vector<std::string> parts = parts_of(word);
    if (parts.empty()) {
      continue;
    }
    const std::string whole = in_one_piece(parts);
    Probe::Word& spellings = probe.words.emplace_back(
        Probe::Word{Probe::Spelling{{whole, by_start && whole.size() >= shortest_start}}});
    // By itself, "A-7" is more likely an id than two words of a title.
    if (parts.size() > 1 &&
        (fit == WordFit::by_start || words.size() > 1 || std::ranges::none_of(whole, is_digit))) {
      std::ranges::transform(parts, std::back_inserter(spellings.emplace_back()),
                             [](const std::string& part) { return Probe::Term{part}; });
    }
  }
  return probe;
}

}  // namespace

std::vector<std::string> terms_of(const Offer& record) {
  constexpr std::size_t longest_field = 1000;
  std::vector<std::string> terms = link_terms(record.url);
  for (const std::string* text : {&record.id, &record.title, &record.brand, &record.mpn}) {
    const std::string plain = plain_letters(shortened(*text, longest_field));
    for (const std::string_view word : split(plain, " \t\n")) {
      std::vector<std::string> parts = parts_of(word);
      if (parts.size() > 1) {
        const std::string whole = in_one_piece(parts);
        terms.push_back(whole);
        terms.push_back(whole.substr(
            0, whole.find_first_of("0123456789")));  // So that a start without digits is that of such a term.
      }
      std::ranges::move(parts, std::back_inserter(terms));
    }
  }
  if (const std::string term = id_term(record.id); term != id_term("")) {
    terms.push_back(term);
  }
  for (const std::string_view text : split(record.gtin, "|")) {
    if (const auto gtin = Gtin::parse(text)) {
      terms.push_back(gtin_term(*gtin));
    }
  }
  std::erase(terms, "");
  std::ranges::sort(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  return terms;
}

bool Probe::fits(const std::vector<std::string>& terms) const {
  const auto has = [&](const Term& term) {
    const auto next = std::ranges::lower_bound(terms, term.text);
    return next != terms.end() && (term.is_start ? next->starts_with(term.text) : *next == term.text);
  };
  return std::ranges::all_of(words, [&](const Word& word) {
    return std::ranges::any_of(word,
                               [&](const Spelling& spelling) { return std::ranges::all_of(spelling, has); });
  });
}

std::string Probe::to_query(const Complete& complete) const {
  const auto quoted = [](const std::string& text) { return '"' + text + '"'; };
  const auto term_query = [&](const Term& term) {
    const auto whole = term.is_start ? complete(term.text) : std::vector<std::string>();
    return !whole           ? quoted(term.text) + "*"
           : whole->empty() ? quoted(term.text)
                            : "(" + joined(*whole, " OR ", quoted) + ")";
  };
  const auto spelling_query = [&](const Spelling& spelling) {
    return "(" + joined(spelling, " AND ", term_query) + ")";
  };
  return joined(words, " AND ",
                [&](const Word& word) { return "(" + joined(word, " OR ", spelling_query) + ")"; });
}

std::vector<Probe> probes_for(std::string_view text, WordFit fit) {
  std::vector<Probe> probes;
  add_code_probes(text, probes);
  if (const auto link = link_among(text)) {
    Probe::Word spellings;
    for (const std::vector<std::string>& terms : link_spellings(*link)) {
      std::ranges::transform(terms, std::back_inserter(spellings.emplace_back()),
                             [](const std::string& term) { return Probe::Term{term}; });
    }
    probes.push_back({"link", {spellings}});
    // A link to the site's own page often ends in an id.
    const std::size_t sure = probes.size();
    add_code_probes(last_step_of(*link), probes);
    std::for_each(probes.begin() + static_cast<std::ptrdiff_t>(sure), probes.end(),
                  [](Probe& probe) { probe.is_last_resort = true; });
  }
  if (Probe words = probe_for_words(text, fit, false); !words.words.empty()) {
    probes.push_back(std::move(words));
    if (fit == WordFit::by_start) {
      probes.push_back(probe_for_words(text, fit, true));
    }
  }
  return probes;
}

}  // namespace pricefeed
