#include "search/links.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "memory/hash.hpp"
#include "net/url.hpp"
#include "text/text.hpp"

namespace pricefeed {

namespace {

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

}  // namespace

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

std::vector<std::vector<std::string>> link_spellings(std::string_view link) {
  constexpr std::size_t most_combined = 6;
  std::vector<std::vector<std::string>> spellings;
  for (const auto& [page, parameters] : parts_of_link(link)) {
    std::vector<std::string> among_others{link_term('p', page, {})};
    for (const std::string& parameter : parameters) {
      among_others.push_back(link_term('p', page, {parameter}));
    }
    spellings.push_back(among_others);

    std::vector<std::vector<std::string>> subsets{{}};
    for (std::size_t at = 0; at < std::min(parameters.size(), most_combined); ++at) {
      for (std::size_t without = subsets.size(); without-- > 0;) {
        subsets.emplace_back(std::vector(subsets[without])).push_back(parameters[at]);
      }
    }
    for (const std::vector<std::string>& subset : subsets) {
      spellings.push_back({link_term('l', page, subset)});
    }
  }
  return spellings;
}

std::string last_step_of(std::string_view link) {
  const std::string page = parts_of_link(link).back().page;
  const std::string step = page.substr(page.rfind('/') + 1);
  return step.substr(0, step.find(".htm"));
}

}  // namespace pricefeed
