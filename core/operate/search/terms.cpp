#include "operate/search/terms.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/memory/hash.hpp"
#include "base/net/url.hpp"
#include "base/text/text.hpp"
#include "model/gtin.hpp"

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

/// The term of a GTIN, also of one with a wrong check digit. Empty for other text.
std::string gtin_term(std::string_view text) {
  const auto gtin = Gtin::parse(text);
  const std::string digits = in_one_piece(parts_of(text));
  const auto number = gtin                 ? std::optional(gtin->number())
                      : digits.size() >= 7 ? parse_integer(digits)
                                           : std::nullopt;
  return number ? fmt::format("_g{}", *number) : "";
}

Probe::Spelling spelling_of(const std::vector<std::string>& terms) {
  Probe::Spelling spelling;
  std::ranges::transform(terms, std::back_inserter(spelling),
                         [](const std::string& term) { return Probe::Term{term}; });
  return spelling;
}

// The link in a complaint is rarely the very one in the feed. Its scheme, `www.`, case, fragment and tracking
// parameters do not count, nor does another link around it, such as an affiliate's or a mail filter's.

struct LinkParts {
  std::string page;  ///< Its host and path.
  std::vector<std::string> parameters;
};

bool is_for_tracking(std::string_view parameter) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"utm_", "pk_", "mtm_", "mc_", "gad_", "_ga=", "_gl=", "gclid=", "gbraid=", "wbraid=", "fbclid=",
       "msclkid=", "srsltid=", "ref=", "referrer=", "awc="});
  return std::ranges::any_of(starts, [&](std::string_view start) { return parameter.starts_with(start); });
}

std::string decoded(std::string_view text) {
  return text.find('%') == std::string_view::npos ? std::string(text) : percent_decoded(text);
}

/// Adds the link, and the links that its parameters carry.
void add_parts(std::string_view link, std::vector<LinkParts>& links) {
  constexpr std::size_t most_links = 3;
  link = link.substr(0, link.find('#'));
  link.remove_prefix(is_url(link) ? link.find("://") + 3 : 0);
  const std::string_view query = link.substr(std::min(link.find('?'), link.size()));
  std::string page = ascii_lower(decoded(link.substr(0, link.size() - query.size())));
  page.erase(page.find_last_not_of('/') + 1).erase(0, page.starts_with("www.") ? 4 : 0);

  const std::size_t own = links.size();
  links.push_back({page, {}});
  for (const std::string_view written : split(query, "?&")) {
    const std::string parameter = decoded(written);
    if (const std::string value = parameter.substr(parameter.find('=') + 1);
        is_url(value) && links.size() < most_links) {
      add_parts(value, links);
    }
    if (std::string plain = ascii_lower(parameter); !is_for_tracking(plain)) {
      links[own].parameters.push_back(std::move(plain));
    }
  }
  std::ranges::sort(links[own].parameters);
}

std::vector<LinkParts> parts_of_link(std::string_view link) {
  constexpr std::size_t most_parameters = 12;
  std::vector<LinkParts> links;
  if (!link.empty()) {
    add_parts(link, links);
  }
  for (LinkParts& parts : links) {
    parts.parameters.resize(std::min(parts.parameters.size(), most_parameters));
  }
  return links;
}

/// The mark is `l` for a page with exactly these parameters, and `p` for one that has them among others.
std::string link_term(char mark, const std::string& page, const std::vector<std::string>& parameters) {
  Hash hash = hash_of(page);
  for (const std::string& parameter : parameters) {
    hash = hash_of(parameter, hash);
  }
  return fmt::format("_{}{:012x}", mark, hash >> 16);
}

std::vector<std::string> link_terms(std::string_view link) {
  std::vector<std::string> terms;
  for (const auto& [page, parameters] : parts_of_link(link)) {
    terms.push_back(link_term('l', page, parameters));
    if (!parameters.empty()) {
      terms.push_back(link_term('p', page, {}));
    }
    for (const std::string& parameter : parameters) {
      terms.push_back(link_term('p', page, {parameter}));
    }
  }
  return terms;
}

/// The first word of the text that looks like a link, with or without its scheme.
std::optional<std::string> link_among(std::string_view text) {
  for (std::string_view word : split(text, " \t\n<>\"")) {
    word.remove_suffix(word.size() - (word.find_last_not_of(".,;") + 1));
    const std::string_view host = word.substr(0, word.find_first_of("/?"));
    if (is_url(word) ||
        (host != word && host.find('.') != std::string_view::npos && is_letter(host.back()))) {
      return std::string(word);
    }
  }
  return std::nullopt;
}

/// An offer fits the link if it has all terms of one of these spellings. That is so when it has the same
/// page, and the parameters of one link are all among those of the other.
Probe::Word link_spellings(std::string_view link) {
  constexpr std::size_t most_combined = 6;
  Probe::Word spellings;
  for (const auto& [page, parameters] : parts_of_link(link)) {
    std::vector<std::string> among_others{link_term('p', page, {})};
    for (const std::string& parameter : parameters) {
      among_others.push_back(link_term('p', page, {parameter}));
    }
    spellings.push_back(spelling_of(among_others));

    std::vector<std::vector<std::string>> subsets{{}};
    for (std::size_t at = 0; at < std::min(parameters.size(), most_combined); ++at) {
      for (std::size_t without = subsets.size(); without-- > 0;) {
        subsets.emplace_back(std::vector(subsets[without])).push_back(parameters[at]);
      }
    }
    for (const std::vector<std::string>& subset : subsets) {
      spellings.push_back(spelling_of({link_term('l', page, subset)}));
    }
  }
  return spellings;
}

/// The end of a link's path, such as `4711` in `https://example.com/p/4711.html`.
std::string last_step_of(std::string_view link) {
  const std::string page = parts_of_link(link).back().page;
  const std::string step = page.substr(page.rfind('/') + 1);
  return step.substr(0, step.find(".htm"));
}

void add_code_probes(std::string_view text, bool is_last_resort, std::vector<Probe>& probes) {
  probes.push_back({"id", {Probe::Word{spelling_of({id_term(text)})}}, is_last_resort});
  if (const std::string term = gtin_term(text); !term.empty()) {
    probes.push_back({"gtin", {Probe::Word{spelling_of({term})}}, is_last_resort});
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
      spellings.push_back(spelling_of(parts));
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
        // A typed start without digits is then also the start of a term without digits.
        terms.push_back(whole.substr(0, whole.find_first_of("0123456789")));
      }
      std::ranges::move(parts, std::back_inserter(terms));
    }
  }
  if (const std::string term = id_term(record.id); term != id_term("")) {
    terms.push_back(term);
  }
  std::ranges::transform(split(record.gtin, "|"), std::back_inserter(terms), gtin_term);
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
  add_code_probes(text, /*is_last_resort=*/false, probes);
  if (const auto link = link_among(text)) {
    probes.push_back({"link", {link_spellings(*link)}});
    // A link to the site's own page often ends in an id.
    add_code_probes(last_step_of(*link), /*is_last_resort=*/true, probes);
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
