#include <algorithm>
#include <array>
#include <deque>
#include <tuple>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text/text.hpp"
#include "feed/read/formats.hpp"
#include "feed/read/source_field.hpp"
#include "feed/read/variants.hpp"
#include "feed/read/xml/xml_names.hpp"
#include "feed/read/xml/xml_scanner.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t sample_size = 100;
constexpr std::size_t most_kinds = 2000;
constexpr std::size_t most_fields = 500;

/// All elements with one path.
struct Kind {
  std::vector<std::string_view> path;
  std::int64_t count = 0;
  std::vector<std::string> fields{};  ///< Child elements and attributes.
  std::vector<Kind*> children{};
  const Kind* parent = nullptr;
  std::int64_t offset = 0;  ///< Of the last of them,
  std::string currency{};   ///< and its attribute of that name.

  void add_field(std::string_view name) {
    if (fields.size() < most_fields && std::ranges::find(fields, name) == fields.end()) {
      fields.emplace_back(name);
    }
  }
};

/// The kinds of element in a feed, as far as it has been scanned.
class Outline final : public XmlScanner::Listener {
 public:
  std::deque<Kind> kinds;
  std::vector<std::string> namespaces;  ///< Of the root, each as `xmlns=URL`.

  void on_open(std::string_view name, std::span<const char* const> attributes, std::size_t /*depth*/,
               std::int64_t begin) override {
    names_.notice(attributes);
    Kind* parent = open_.back();
    Kind* kind = parent != nullptr ? child_of(*parent, name) : nullptr;
    open_.push_back(kind);
    if (kind == nullptr) {
      return;
    }
    ++kind->count;
    kind->offset = begin;
    parent->add_field(names_.renamed(name).value_or(std::string(name)));
    for (std::size_t at = 0; at < attributes.size(); at += 2) {
      if (const std::string_view attribute = attributes[at]; !attribute.starts_with("xmlns")) {
        kind->add_field(attribute);
        kind->currency = attribute == "currency" ? attributes[at + 1] : kind->currency;
      } else if (parent == &document_) {
        namespaces.push_back(std::string("xmlns=") + attributes[at + 1]);
      }
    }
  }

  void on_close(std::size_t /*depth*/, std::int64_t /*end*/) override { open_.pop_back(); }

 private:
  Kind* child_of(Kind& parent, std::string_view name) {
    for (Kind* child : parent.children) {
      if (child->path.back() == name) {
        return child;
      }
    }
    if (kinds.size() == most_kinds) {
      return nullptr;
    }
    Kind& child = kinds.emplace_back(Kind{parent.path});
    child.path.emplace_back(element_names_.emplace_back(name));
    child.parent = &parent;
    return parent.children.emplace_back(&child);
  }

  XmlNames names_;
  std::deque<std::string> element_names_;  ///< That the paths are made of.
  Kind document_;
  std::vector<Kind*> open_{&document_};
};

bool has_record_name(const Kind& kind) {
  constexpr std::array names{"product", "item", "offer", "entry", "shopitem", "article", "record", "row"};
  return std::ranges::count(names, name_key(kind.path.back())) > 0;
}

bool ends_with(const Kind& kind, const std::vector<std::string_view>& steps) {
  const std::size_t count = std::min(steps.size(), kind.path.size());
  return std::ranges::equal(std::span(kind.path).last(count), steps, {}, name_key, name_key);
}

struct Choice {
  const Kind* kind = nullptr;
  bool certain = false;
};

/// An element that lacks an id or a price is chosen only so that the refusal can list what it has.
Choice choose(const Outline& outline, const ReadOptions& options, const FindEssentials& find_essentials) {
  const auto steps = split(options.record, "/");
  Choice best;
  std::tuple<int, bool, bool, std::int64_t, std::int64_t> best_merit;
  for (const Kind& kind : outline.kinds) {
    const IdAndPriceNames found = find_essentials(kind.fields, Format::xml);
    const bool is_root = kind.path.size() == 1;
    const bool plausible = found.complete() || has_record_name(kind) ||
                           (kind.count > 1 && (found.price || kind.children.size() > 1));
    if (steps.empty() ? !plausible : !ends_with(kind, steps)) {
      continue;
    }
    const std::tuple merit{found.rank(), !is_root, kind.count > 1 || has_record_name(kind),
                           -std::ssize(kind.path), kind.count};
    if (best.kind == nullptr || merit > best_merit) {
      best = {&kind, found.complete() && kind.count > sample_size};
      best_merit = merit;
    }
  }
  return best;
}

/// The product that elements of this kind are variants of, if any.
const Kind* product_around(const Kind& variant) {
  const bool is_named_so = is_variant_name(variant.path.back());
  const Kind* above = variant.parent;
  for (int steps = 0; steps < 2 && above->path.size() > 1; ++steps, above = above->parent) {
    const bool is_list = above->fields.size() < 2 || is_variant_name(above->path.back());
    const bool fits = is_named_so
                          ? above->count > 1 || has_record_name(*above) || is_product_name(above->path.back())
                          : is_product_name(above->path.back()) && !is_product_name(variant.path.back()) &&
                                !above->path.back().ends_with('s');
    if (!is_list && fits) {
      return above;
    }
  }
  return nullptr;
}

/// The outline ends after the first records, so what follows the last one is searched as text. A currency
/// anywhere else in a large feed is left to raise a doubt.
std::string currency_after(const FeedText& text, const Kind& record) {
  static const RE2 element(R"((?i)<currency>\s*([^<]{1,10})</currency>)");
  const std::string tail = text.tail(static_cast<std::int64_t>(window_size / 16));
  const std::size_t last = tail.rfind(fmt::format("</{}>", record.path.back()));
  const std::string_view after = std::string_view(tail).substr(std::min(last, tail.size()));
  re2::StringPiece rest(after);
  std::string currency;
  const bool stands_once =
      RE2::FindAndConsume(&rest, element, &currency) && !RE2::PartialMatch(rest, element);
  return stands_once && !mentions_other_costs(after.substr(0, after.size() - rest.size())) ? currency : "";
}

/// An attribute of what holds the records, or an element that stands once outside them.
std::string feed_currency(const FeedText& text, const Outline& outline, const Kind& record) {
  const auto is_within = [](const Kind& inner, const Kind& outer) {
    return inner.path.size() >= outer.path.size() &&
           std::equal(outer.path.begin(), outer.path.end(), inner.path.begin());
  };
  for (const Kind& kind : outline.kinds) {
    if (kind.count > 1 || is_within(kind, record)) {
      continue;
    }
    if (is_within(record, kind) && !kind.currency.empty()) {
      return kind.currency;
    }
    if (name_key(kind.path.back()) == "currency" && kind.fields.empty() &&
        !std::ranges::any_of(kind.path, mentions_other_costs)) {
      const std::string element = text.around(kind.offset).after;
      const std::size_t start = std::min(element.find('>'), element.size() - 1) + 1;
      return element.substr(start, element.find('<', start) - start);
    }
  }
  return currency_after(text, record);
}

}  // namespace

Layout detect_xml_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials) {
  Outline outline;
  XmlScanner scanner(text, outline);
  FeedText::Stream stream(text);
  Choice choice;
  for (std::size_t size = window_size / 2; !choice.certain; size = std::min(2 * size, max_record_size / 4)) {
    std::string block(size, '\0');
    block.resize(stream.read(block));
    scanner.scan(block);
    const bool ended = block.size() < size;
    if (ended) {
      scanner.finish();
    }
    choice = choose(outline, options, find_essentials);
    choice.certain = choice.certain || ended;
  }
  if (choice.kind == nullptr) {
    return {Format::xml};
  }
  const Kind& chosen = *choice.kind;
  const Kind* product = product_around(chosen);
  const Kind& record = product != nullptr ? *product : chosen;

  // Shops group their records in sections and nested categories, so only what the settings say is required.
  const std::vector<std::string> path(record.path.begin(), record.path.end());
  const auto steps = std::max<std::ptrdiff_t>(
      1, std::ssize(split(options.record, "/")) - (std::ssize(chosen.path) - std::ssize(path)));
  const auto namesake = std::find_if(path.rbegin() + 1, path.rend(), [&](const auto& name) {
    return name_key(name) == name_key(path.back());
  });
  Layout layout{.format = Format::xml,
                .fields = chosen.fields,
                .record_path = {path.end() - steps, path.end()},
                .record_depth = static_cast<std::size_t>(path.rend() - namesake) + 1,
                .signs = outline.namespaces,
                .currency = feed_currency(text, outline, record)};
  layout.signs.insert(layout.signs.end(), {"<" + path.front() + ">", "<" + path.back() + ">"});
  if (product != nullptr) {
    layout.variant_path.assign(chosen.path.begin() + std::ssize(path), chosen.path.end());
    add_shared_fields(layout, product->fields, find_essentials);
  }
  layout.seeks_variants = product == nullptr && options.record.empty();
  return layout;
}

}  // namespace pricefeed
