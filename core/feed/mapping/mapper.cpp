#include "feed/mapping/mapper.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "model/currency.hpp"
#include "model/gtin.hpp"
#include "model/size_parser.hpp"

namespace pricefeed {
namespace {

void assign_name(std::string& name, std::string_view text) {
  assign_clean(name, text);
  decode_entities(name);
  strip_tags(name);
  collapse_spaces(name);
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

/// The 10 of `10`, `from 10` and `10-49`; 1 for text without a number.
std::int64_t least_pieces(std::string_view text) {
  static const RE2 number(R"((\d[\d.,]*))");
  std::string written;
  const auto amount =
      !text.empty() && RE2::PartialMatch(text, number, &written) ? parse_amount(written) : std::nullopt;
  return amount ? std::max<std::int64_t>(amount->read_with(0).e4 / Money::unit, 1) : 1;
}

/// Adds the number of items to a size that has none. A net content is that of the whole pack, unless the
/// title gives the same amount for one item. Beside a liquid that would make no usual bottles, it is unclear.
Size with_items(const Size& content, std::int32_t items, const Size& in_title) {
  const bool is_titles_pack = items <= 1 && content.amount_e6 > 0 && in_title.joint != Size::Joint::pieces;
  Size pack = content;
  pack.count = is_titles_pack ? in_title.count : items;
  if (content.count > 0 || pack.count <= 1) {
    return content;
  }
  if (in_title.amount_e6 == content.amount_e6 && content.pieces() != pack.count) {
    pack.joint = in_title.count == pack.count ? in_title.joint : Size::Joint::pack;
    return pack;
  }
  const bool is_unclear = pack.unit == Unit::l && in_title.amount_e6 == 0 && !pack.splits_into_bottles();
  return is_unclear ? Size{0, pack.count} : is_titles_pack ? content : pack;
}

/// The row of sums under a spreadsheet's table.
bool is_sum_row(const FieldValues& fields) {
  const std::string_view title = fields.first(Field::title);
  return fields.all(Field::url).empty() && (title.empty() || is_digit(title.front())) &&
         means_total(fields.first(Field::id));
}

}  // namespace

bool is_web_address(std::string_view link) {
  const std::string start = ascii_lower(link.substr(0, 9));
  const std::size_t host = start.starts_with("https://")  ? 8
                           : start.starts_with("http://") ? 7
                                                          : start.size();
  return host < start.size() && start[host] != '/' && link.find('\n') == std::string_view::npos &&
         link.find('\t') == std::string_view::npos;
}

Mapper::Mapper(const MappingOptions& options, const Plan& plan, const Tables& tables, WholeFeed whole_feed,
               Time now)
    : options_(options),
      plan_(plan),
      tables_(tables),
      whole_feed_(std::move(whole_feed)),
      now_(now),
      fields_(
          plan, tables, options.zone,
          [this](std::string_view text, std::int64_t line) {
            if (decimal_mark() == 0) {
              refuse_ambiguous(text, line);
            }
            return decimal_mark();
          },
          [this](std::size_t field) {
            mapped_.depends_on_context = true;
            return whole_feed_.date_orders(field);
          }),
      pricing_(options, plan, fields_, mapped_, [this] { return decimal_mark(); }) {}

char Mapper::decimal_mark() {
  if (!options_.decimal_mark.empty()) {
    return options_.decimal_mark.front();
  }
  mapped_.depends_on_context = true;
  if (!agreed_mark_) {
    agreed_mark_ = whole_feed_.decimal_mark();
  }
  return *agreed_mark_;
}

/// A feed may have a row for each currency, or for each quantity from which a price holds. The price for a
/// hundred pieces never stands in for the price of one, even if that cannot be read.
void Mapper::rank_row() {
  constexpr std::int64_t rank_of_other_currency = std::int64_t{1} << 40;
  const bool is_usable = mapped_.status == Mapped::Status::usable;
  const std::string_view quantity = fields_.first(Field::price_from_quantity);
  const bool is_foreign = is_usable ? mapped_.names_currency && !plan_.preferred_currency.empty() &&
                                          mapped_.offer.currency != plan_.preferred_currency
                                    : quantity.empty();
  mapped_.row_rank = (is_foreign ? rank_of_other_currency : 0) + least_pieces(quantity) - 1;
  if (is_usable && mapped_.row_rank > 0 && whole_feed_.best_row_rank) {
    mapped_.depends_on_context = true;
    if (whole_feed_.best_row_rank(mapped_.offer) < mapped_.row_rank) {
      mapped_.status = Mapped::Status::outranked;
      mapped_.faults.clear();
    }
  }
}

/// Withdraws an offer that has not started, or has ended.
void Mapper::check_period() {
  for (const auto& [field, edge] :
       {std::pair{Field::offer_start, DayEdge::start}, {Field::offer_end, DayEdge::end}}) {
    const std::string_view text = fields_.first(field);
    if (text.empty()) {
      continue;
    }
    const auto time = fields_.time_in(text, field, edge);
    if (!time) {
      mapped_.faults.emplace_back(Code::bad_value, fmt::format("{}: {}", name_of(field), text));
      continue;
    }
    mapped_.has_period = true;
    if (*time > now_) {
      mapped_.valid_until = std::min(mapped_.valid_until, *time);
      mapped_.depends_on_context = true;
    }
    if ((*time > now_) == (edge == DayEdge::start)) {
      mapped_.status = Mapped::Status::withdrawn;
      mapped_.faults.emplace_back(Code::outside_period, text);
    }
  }
}

Mapped& Mapper::map(const Record& record) {
  mapped_.depends_on_context = mapped_.has_supplements_price = mapped_.has_period = false;
  mapped_.valid_until = never;
  mapped_.supplemented_by.clear();
  map_own_values(record);
  if (!whole_feed_.has_several_sellers) {
    return mapped_;
  }
  for (const auto& overlay : tables_.overlays) {
    overlay->apply(mapped_, {whole_feed_.has_several_sellers,
                             [this](Sale& sale) { return pricing_.read_sale_window(sale); }});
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
    if (mapped_.status == Mapped::Status::usable) {
      check_period();
    }
    rank_row();
  }
  if (mapped_.status == Mapped::Status::usable) {
    read_names();
    read_gtins();
    read_stock();
    read_link(Field::url, offer.url);
    read_link(Field::image, offer.image);
    read_content();
    read_further_fields(extra_prefix, offer.extra);
    read_further_fields(variant_prefix, offer.variant);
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
  const std::string_view group = fields_.first(Field::variant_group);
  assign_clean(offer.variant_group,
               group == "0" ? "" : shortened(group, longest_id));  // Platforms write 0 for none.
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

void Mapper::read_content() {
  Offer& offer = mapped_.offer;
  const std::string_view stated = fields_.first(Field::net_content);
  const std::string_view counted = fields_.first(Field::pack_count);
  const std::int64_t count =
      counted.empty() ? 0 : parse_count(counted).value_or(parse_size(counted).pieces());
  const auto items = static_cast<std::int32_t>(count > 0 && count <= Size::most_items ? count : 0);
  const bool takes_title = stated.empty() && options_.takes_content_from_title;
  const Size in_title = takes_title || !stated.empty() ? size_in_title(offer.title) : Size{};
  const Size size = with_items(takes_title ? in_title : parse_size(stated), items, in_title);
  offer.content = items <= 1 || items == size.count ? size.content() : Size{};
  offer.content.count = items > 0 && (items > 1 || offer.content.count == 0) ? items : offer.content.count;
  if (!stated.empty() && size.empty() && plan_.has_own_rule(Field::net_content)) {
    mapped_.faults.emplace_back(Code::bad_value, fmt::format("net_content: {}", stated));
  }
}

void Mapper::read_further_fields(std::string_view prefix, std::string& object) {
  std::optional<JsonObject> members;
  for (std::size_t field = index_of(Field::variant_color); field < plan_.fields.size(); ++field) {
    const std::string_view name = plan_.fields[field];
    const bool is_standard = field < field_names.size();
    if (!name.starts_with(prefix) || (is_standard && fields_.all(field).empty())) {
      continue;
    }
    if (const std::string json = fields_.json(field); !json.empty()) {
      (members ? *members : members.emplace()).raw(name.substr(prefix.size()), json);
    }
  }
  object = members ? members->str() : "";
}

void Mapper::read_link(Field field, std::string& link) {
  const std::string_view text = fields_.first(field);
  assign_clean(link, field == Field::image ? first_of_links(text) : text);
  // Each pass through an HTML template turns `&` into `&amp;` once more.
  for (int passes = 0; passes < 3 && link.find(';') != std::string::npos; ++passes) {
    decode_entities(link);
  }
  if (!link.empty() && !is_web_address(link)) {
    mapped_.faults.emplace_back(Code::bad_link, text);
    link.clear();
  } else if (link.find(' ') != std::string::npos) {
    link = with_encoded_spaces(link);
  }
}

char agreed_decimal_mark(Reader& reader, FieldValues& fields) {
  char agreed = 0;
  while (const Record* record = reader.next()) {
    fields.load(*record);
    for (const Field field : {Field::price, Field::regular_price, Field::sale_price}) {
      const auto amount = parse_amount(fields.first(field));
      // A 0.00 is often a default in another style, and a JSON or workbook number has no style.
      if (!amount || fields.is_number(field) || amount->mark == 0 || amount->value.e4 == 0 ||
          !is_currency_or_empty(amount->before) || !is_currency_or_empty(amount->after)) {
        continue;
      }
      if (agreed != 0 && agreed != amount->mark) {
        return 0;
      }
      agreed = amount->mark;
    }
  }
  return agreed;
}

DateOrders agreed_date_orders(Reader& reader, FieldValues& fields, std::size_t field) {
  constexpr std::array of_sale{index_of(Field::sale_window), index_of(Field::sale_start),
                               index_of(Field::sale_end)};
  const auto columns =
      std::ranges::count(of_sale, field) > 0 ? std::span<const std::size_t>(of_sale) : std::span(&field, 1);
  DateOrders orders = ~DateOrders();
  while (const Record* record = reader.next()) {
    fields.load(*record);
    for (const std::size_t column : columns) {
      for (const std::string_view text : fields.all(column)) {
        const auto ends = column == index_of(Field::sale_window) ? split_window(text) : std::nullopt;
        orders &=
            ends ? orders_allowed_by(ends->first) & orders_allowed_by(ends->second) : orders_allowed_by(text);
      }
    }
  }
  return orders;
}

}  // namespace pricefeed
