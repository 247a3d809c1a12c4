#include "mapping/mapper.hpp"

#include <algorithm>

#include "json/json_writer.hpp"
#include "mapping/amount.hpp"
#include "mapping/vocabulary.hpp"
#include "model/gtin.hpp"
#include "text/text.hpp"

namespace pricefeed {
namespace {

void assign_name(std::string& name, std::string_view text) {
  assign_clean(name, text);
  decode_entities(name);
  strip_tags(name);
  collapse_spaces(name);
}

bool is_web_address(std::string_view link) {
  const std::string start = ascii_lower(link.substr(0, 9));
  const std::size_t host = start.starts_with("https://")  ? 8
                           : start.starts_with("http://") ? 7
                                                          : start.size();
  return host < start.size() && start[host] != '/' && link.find('\n') == std::string_view::npos &&
         link.find('\t') == std::string_view::npos;
}

/// Many dialects put all images in one value.
std::string_view first_of_links(std::string_view text) {
  for (std::size_t next = 0; (next = text.find("http", next + 1)) != std::string_view::npos;) {
    if (const std::string_view before = trim(text.substr(0, next));
        before.ends_with(',') || before.ends_with(';') || before.ends_with('|') || text[next - 1] == '\n') {
      return before.substr(0, before.find_last_not_of(",;|") + 1);
    }
  }
  return text;
}

/// Exports from accounting systems write 12 as `12.00` or `12,0000`.
std::optional<std::int64_t> parse_count(std::string_view text) {
  if (const auto count = parse_integer(text)) {
    return count;
  }
  const auto amount = parse_amount(text);
  if (!amount || !amount->before.empty() || !amount->after.empty()) {
    return std::nullopt;
  }
  // Only one reading of `1.500` is a whole number, but both of `12.000` are.
  const bool is_whole = amount->value.e4 % Money::unit == 0;
  return is_whole != (amount->ambiguous != 0) ? std::optional(amount->read_with(0).e4 / Money::unit)
                                              : std::nullopt;
}

/// The row of sums under a spreadsheet's table.
bool is_sum_row(const FieldValues& fields) {
  const std::string_view title = fields.first(Field::title);
  return fields.all(Field::url).empty() && (title.empty() || is_digit(title.front())) &&
         means_total(fields.first(Field::id));
}

}  // namespace

Mapper::Mapper(const MappingOptions& options, const Plan& plan, const Tables& tables, WholeFeed whole_feed)
    : options_(options),
      plan_(plan),
      tables_(tables),
      whole_feed_(std::move(whole_feed)),
      fields_(plan, tables, options.zone,
              [this](std::string_view text, std::int64_t line) {
                if (decimal_mark() == 0) {
                  refuse_ambiguous(text, line);
                }
                return decimal_mark();
              }),
      pricing_(options, plan, fields_, mapped_, [this] { return decimal_mark(); }) {}

char Mapper::decimal_mark() {
  if (!options_.decimal_mark.empty()) {
    return options_.decimal_mark.front();
  }
  mapped_.needed_other_rows = true;
  if (!agreed_mark_) {
    agreed_mark_ = whole_feed_.decimal_mark();
  }
  return *agreed_mark_;
}

bool Mapper::has_row_in_preferred_currency() {
  if (plan_.preferred_currency.empty() || mapped_.offer.currency == plan_.preferred_currency ||
      !mapped_.names_currency || !whole_feed_.has_preferred_currency) {
    return false;
  }
  mapped_.needed_other_rows = true;
  return whole_feed_.has_preferred_currency(mapped_.offer);
}

Mapped& Mapper::map(const Record& record) {
  mapped_.needed_other_rows = mapped_.has_supplements_price = false;
  mapped_.supplemented_by.clear();
  map_own_values(record);
  for (const auto& overlay : whole_feed_.has_several_sellers ? std::span(tables_.overlays)
                                                             : std::span<const Overlays::value_type>()) {
    overlay->apply(mapped_, whole_feed_.has_several_sellers);
  }
  return mapped_;
}

void Mapper::map_own_values(const Record& record) {
  const bool is_taken = fields_.load(record);
  Offer& offer = mapped_.offer;
  assign_clean(offer.id, fields_.first(Field::id));
  assign_name(offer.seller, options_.is_catalog ? "" : shortened(fields_.first(Field::seller), 200));
  if (!is_taken) {
    mapped_.status = Mapped::Status::filtered;
    mapped_.faults.clear();
    return;
  }
  mapped_.status = Mapped::Status::usable;
  mapped_.faults = fields_.faults();
  if (offer.id.empty() || offer.id.size() > longest_id || is_sum_row(fields_)) {
    mapped_.status = Mapped::Status::no_id;
    mapped_.faults.emplace_back(Code::no_id, fields_.first(Field::title));
  } else if (!options_.is_catalog) {
    pricing_.apply(record.line);
    if (mapped_.status == Mapped::Status::usable && has_row_in_preferred_currency()) {
      mapped_.status = Mapped::Status::other_currency;
      mapped_.faults.clear();
    }
  }
  if (mapped_.status == Mapped::Status::usable) {
    read_names();
    read_gtins();
    read_stock();
    read_link(Field::url, offer.url);
    read_link(Field::image, offer.image);
    read_extras();
  }
}

void Mapper::read_names() {
  Offer& offer = mapped_.offer;
  assign_name(offer.title, fields_.first(Field::title));
  assign_name(offer.brand, fields_.first(Field::brand));
  assign_name(offer.category, fields_.first(Field::category));
  assign_clean(offer.mpn, fields_.first(Field::mpn));
  assign_clean(offer.delivery_time, fields_.first(Field::delivery_time));
  assign_clean(offer.description, fields_.first(Field::description));
  const std::string_view condition = fields_.first(Field::condition);
  const std::string_view standard = condition.empty() ? "" : condition_of(condition);
  assign_clean(offer.condition, standard.empty() ? condition : standard);
}

/// An offer keeps its first valid GTIN, and a product all of them.
void Mapper::read_gtins() {
  std::string& gtins = mapped_.offer.gtin;
  gtins.clear();
  const auto take = [&](std::string_view text) {
    const auto gtin = Gtin::parse(text);
    if (gtin && (gtins.empty() || options_.is_catalog)) {
      gtins.append(gtins.empty() ? "" : "|").append(gtin->digits());
    }
    return gtin.has_value();
  };
  for (const std::string_view text : fields_.all(Field::gtin)) {
    if (take(text)) {
      continue;
    }
    const auto pieces = split(text, "|;,");
    if (pieces.empty() || std::ranges::count_if(pieces, take) < std::ssize(pieces)) {
      mapped_.faults.emplace_back(Code::bad_gtin, text);
    }
  }
}

void Mapper::read_stock() {
  Offer& offer = mapped_.offer;
  const std::string_view stock = fields_.first(Field::stock);
  const std::string_view stated = fields_.first(Field::availability);
  offer.stock = parse_count(stock);
  if (offer.stock) {
    offer.stock = std::max<std::int64_t>(*offer.stock, 0);
  }
  // Many shops put "yes" or "op voorraad" where a count belongs.
  const std::string_view implied = stock.empty() ? "" : availability_of(stock);
  if (!stock.empty() && !offer.stock && implied.empty()) {
    mapped_.faults.emplace_back(Code::bad_stock, stock);
  }
  offer.availability = stated.empty() ? implied : availability_of(stated);
  if (!stated.empty() && offer.availability.empty()) {
    mapped_.faults.emplace_back(Code::bad_availability, stated);
  }
  // Others put "sold out" where the delivery time belongs.
  if (const std::string& delivery = offer.delivery_time;
      stated.empty() && stock.empty() && std::ranges::none_of(delivery, is_digit) && !delivery.empty() &&
      availability_of(delivery) != "in_stock") {
    offer.availability = availability_of(delivery);
  }
}

void Mapper::read_extras() {
  JsonObject extra;
  bool any = false;
  for (std::size_t field = field_names.size(); field < plan_.fields.size(); ++field) {
    if (const std::string json = fields_.json(field); !json.empty()) {
      extra.raw(std::string_view(plan_.fields[field]).substr(extra_prefix.size()), json);
      any = true;
    }
  }
  mapped_.offer.extra = any ? extra.str() : "";
}

void Mapper::read_link(Field field, std::string& link) {
  const std::string_view text = fields_.first(field);
  assign_clean(link, field == Field::image ? first_of_links(text) : text);
  if (!link.empty() && !is_web_address(link)) {
    mapped_.faults.emplace_back(Code::bad_link, text);
    link.clear();
  } else if (link.find(' ') != std::string::npos) {
    link = with_encoded_spaces(link);
  }
}

}  // namespace pricefeed
