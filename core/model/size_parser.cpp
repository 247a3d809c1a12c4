#include "model/size_parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <vector>

#include "base/language/languages.hpp"
#include "base/text/text.hpp"

namespace pricefeed {
namespace {

using Joint = Size::Joint;

/// What a word does in a size.
enum class Role : std::uint8_t {
  none,
  unit,
  pieces,
  packs,
  pack_of,
  twin_pack,
  times,
  each,
  per,
  drained,
  up_to,
  nutrient
};

struct Meaning {
  std::string_view key{};  ///< Under `[sizes]` in the language files.
  Role role = Role::none;
  Unit unit = Unit::none;
  double factor = 0;
  bool counts_in_titles = true;
};

constexpr auto meanings = std::to_array<Meaning>({
    {"kg", Role::unit, Unit::kg, 1},
    {"g", Role::unit, Unit::kg, 1e-3},
    {"mg", Role::unit, Unit::kg, 1e-6, false},
    {"lb", Role::unit, Unit::kg, 0.45359237},
    {"oz", Role::unit, Unit::kg, 0.028349523},
    {"l", Role::unit, Unit::l, 1},
    {"dl", Role::unit, Unit::l, 0.1},
    {"cl", Role::unit, Unit::l, 0.01},
    {"ml", Role::unit, Unit::l, 1e-3},
    {"m3", Role::unit, Unit::l, 1000, false},
    {"floz", Role::unit, Unit::l, 0.02957353},  // These four are the American ones, as in Google's feeds.
    {"pt", Role::unit, Unit::l, 0.473176473, false},
    {"qt", Role::unit, Unit::l, 0.946352946},
    {"gal", Role::unit, Unit::l, 3.785411784},
    {"m", Role::unit, Unit::m, 1},
    {"cm", Role::unit, Unit::m, 0.01, false},
    {"mm", Role::unit, Unit::m, 1e-3, false},
    {"in", Role::unit, Unit::m, 0.0254, false},
    {"ft", Role::unit, Unit::m, 0.3048, false},
    {"yd", Role::unit, Unit::m, 0.9144, false},
    {"m2", Role::unit, Unit::m2, 1},
    {"sqft", Role::unit, Unit::m2, 0.09290304},
    {"pieces", Role::pieces, Unit::piece, 1},
    {"pieces_outside_titles", Role::pieces, Unit::piece, 1, false},
    {"packs", Role::packs},
    {"pack_of", Role::pack_of},
    {"twin_pack", Role::twin_pack},
    {"times", Role::times},
    {"each", Role::each},
    {"per", Role::per},
    {"drained", Role::drained},
    {"up_to", Role::up_to},
    {"nutrient", Role::nutrient},
});

/// A phrase's words are looked up without the spaces between them.
const Meaning& meaning_of(std::string_view word, std::string_view next_word = "") {
  static const auto by_word = [] {
    std::unordered_map<std::string, const Meaning*> all;
    for (const Meaning& meaning : meanings) {
      for (std::string& phrase : words_in_all_languages("sizes", meaning.key)) {
        std::erase(phrase, ' ');
        all.emplace(phrase, &meaning);
      }
    }
    return all;
  }();
  static constexpr Meaning none;
  constexpr std::size_t longest = 40;
  const auto found = word.empty() || word.size() > longest
                         ? by_word.end()
                         : by_word.find(plain_letters(word) + plain_letters(next_word));
  return found != by_word.end() ? *found->second : none;
}

/// A number, or a run of letters.
struct Token {
  std::string_view text{};
  char gap = ' ';  ///< What stands before it: 0 for nothing, a space for any space, or else the punctuation.
  bool is_number = false;
  bool is_used = false;
};

/// The length of the letter that starts the text; 0 for anything else. Beyond ASCII, only Latin-1's signs
/// and Unicode's punctuation are no letters.
std::size_t letter_size(std::string_view text) {
  if (static_cast<signed char>(text.front()) >= 0) {
    return is_letter(text.front()) ? 1 : 0;
  }
  const auto [code, size] = first_character(text);
  const bool is_sign = (code < 0xC0 && code != U'²' && code != U'³') || (code >= 0x2000 && code < 0x2100);
  return is_sign ? 0 : size;
}

double fraction_in(std::string_view text) {
  return text.starts_with("½") ? 0.5 : text.starts_with("¼") ? 0.25 : text.starts_with("¾") ? 0.75 : 0;
}

/// The length of the digits that start the text, with the marks between them. One may also stand first.
std::size_t number_size(std::string_view text, bool may_start_with_mark) {
  const auto is_digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
  std::size_t size = 0;
  while (is_digit_at(size) || (is_digit_at(size + 1) && (size > 0 || may_start_with_mark) &&
                               (text[size] == '.' || text[size] == ','))) {
    ++size;
  }
  return size;
}

void tokenise(std::string_view text, std::vector<Token>& tokens) {
  tokens.clear();
  char gap = ' ';
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const std::size_t number =
        fraction_in(text.substr(at)) > 0 ? 2 : number_size(text.substr(at), at == 0 || text[at - 1] == ' ');
    if (number > 0) {
      end = at + number;
    } else if (text.substr(at).starts_with("×") || text[at] == '*' || text[at] == '%') {
      end = at + first_character(text.substr(at)).size;
    } else {
      for (std::size_t size = 0; end < text.size() && (size = letter_size(text.substr(end))) > 0;) {
        end += size;
      }
    }
    if (end > at) {
      tokens.push_back({text.substr(at, end - at), std::exchange(gap, 0), number > 0});
    } else {
      const auto [code, size] = first_character(text.substr(at));
      const bool is_dash = code >= 0x2010 && code <= 0x2015;
      gap = gap == ' ' || code <= ' ' || (code >= 0x80 && !is_dash) ? ' ' : is_dash ? '-' : text[at];
      end = at + size;
    }
  }
}

/// A number with its unit.
struct Measure {
  std::size_t first = 0;  ///< These two are positions of tokens.
  std::size_t last = 0;
  Size size{};
  bool has_times = false;     ///< An `x` is joined to its unit, as in `1,5ltx6`.
  bool is_dimension = false;  ///< Its unit is a short one, so that `10 x 15 cm` is no pack.
};

class SizeParser {
 public:
  SizeParser(std::string_view text, bool is_title) : is_title_(is_title) {
    constexpr std::size_t longest = 500;
    tokenise(shortened(text, longest), tokens_);
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at].is_number) {
        read_measure(at);
      }
    }
  }

  const std::vector<Measure>& measures() const { return measures_; }
  /// With the `x` of `Cocoa 70% x 100 g`, which multiplies nothing. Call `size` first.
  std::string_view text_of(const Measure& measure) const {
    const std::size_t at = measure.first;
    const bool has_idle_x = role(at - 1) == Role::times && token(at - 1).gap != 0 && !token(at - 2).is_used &&
                            !token(at - 3).is_used;
    return {tokens_[has_idle_x ? at - 1 : at].text.begin(), tokens_[measure.last].text.end()};
  }

  Size size() {
    Size size = agreed_measure();
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      read_count(at, size);
    }
    const bool is_understood = is_title_ || std::ranges::none_of(tokens_, [](const Token& one) {
                                 return one.is_number && !one.is_used;
                               });
    if (size.amount_e6 == 0 && size.joint == Joint::pieces) {
      size = {size.count * Size::one, 0, Unit::piece};
    }
    size.joint = size.amount_e6 == 0 || size.count == 0 ? Joint::whole : size.joint;
    return is_understood && !is_unclear_ ? size : Size{};
  }

 private:
  static constexpr std::int64_t most_items = Size::most_items;
  static constexpr double largest_amount = 1e6;

  /// Beyond either end of the text there are empty words.
  const Token& token(std::size_t at) const {
    static constexpr Token none;
    return at < tokens_.size() ? tokens_[at] : none;
  }
  std::string_view word(std::size_t at) const { return token(at).is_number ? "" : token(at).text; }
  Role role(std::size_t at) const {
    const Meaning& meaning = meaning_of(word(at));
    return meaning.counts_in_titles || !is_title_ ? meaning.role : Role::none;
  }
  bool is_beside_last(std::size_t at) const {
    return token(at).gap == 0 || token(at).gap == ' ' || token(at).gap == '-';
  }

  /// False for the digits in a code such as `KD55`, though not for those in `x6` or `6x33`.
  bool stands_alone(std::size_t at) const {
    return token(at).gap != 0 || token(at - 1).is_number ||
           (word(at - 1).size() <= 2 && role(at - 1) == Role::times &&
            (token(at - 1).gap != 0 || (token(at - 2).is_number && stands_alone(at - 2))));
  }

  /// The count that stands there; 0 if there is none.
  std::int32_t count_at(std::size_t at) const {
    const auto count =
        token(at).is_number && !token(at).is_used ? parse_integer(token(at).text) : std::nullopt;
    return count && *count <= most_items ? static_cast<std::int32_t>(*count) : 0;
  }

  /// Three digits after the mark are thousands in `1.500 g`, and decimals in `1.500 kg`. `,5` has no value,
  /// since its comma may belong to the sentence.
  static double value_of(std::string_view number, const Meaning& unit) {
    std::string plain(number);
    std::replace(plain.begin() + 1, plain.end(), ',', '.');
    const std::size_t mark = plain.find('.');
    if (mark != std::string::npos && plain.size() - mark == 4 && plain.front() != '0' &&
        unit.factor <= 1e-3) {
      plain.erase(mark, 1);
    }
    double value = 0;
    return std::from_chars(plain.data(), plain.data() + plain.size(), value).ptr ==
                   plain.data() + plain.size()
               ? value
               : 0;
  }

  /// The unit after a number, which may take two tokens: `fl oz`, or `m2`.
  const Meaning& unit_after(Measure& measure) const {
    const std::size_t at = ++measure.last;
    const bool may_go_on = token(at + 1).is_number ? token(at + 1).gap == 0 : !word(at + 1).empty();
    if (const Meaning& both = meaning_of(may_go_on ? word(at) : "", token(at + 1).text);
        both.role == Role::unit) {
      ++measure.last;
      return both;
    }
    measure.has_times = ascii_lower(word(at)).ends_with('x') && token(at + 1).is_number;
    return meaning_of(word(at).substr(0, word(at).size() - (measure.has_times ? 1 : 0)));
  }

  void read_measure(std::size_t at) {
    if (word(at + 1).empty() || !is_beside_last(at + 1) || !stands_alone(at)) {
      return;
    }
    Measure measure{at, at};
    const Meaning& unit = unit_after(measure);
    const Token& next = token(measure.last + 1);
    const bool is_rate =
        (next.gap == '/' || next.gap == '-') && !next.is_number && next.text.size() <= 3;  // `80 g/m2`
    if (unit.role != Role::unit || (next.gap == 0 && !measure.has_times) || is_rate ||
        (is_title_ && (!unit.counts_in_titles || is_no_content(measure)))) {
      return;
    }
    const double fraction = fraction_in(token(at).text);
    double value = fraction > 0 ? fraction : value_of(token(at).text, unit);
    if (const std::int32_t before = count_at(at - 1); token(at - 1).is_number && stands_alone(at - 1)) {
      const bool may_be_thousands =
          token(at).gap == ' ' && token(at).text.size() == 3 && before > 0 &&
          (token(at).text == "000" || (unit.factor == 1e-3 && role(at - 2) != Role::times));
      if (fraction > 0) {  // `1 ½ l`
        value += count_at(--measure.first);
      } else if (token(at).gap == '/' && before > 0 && before < value && value <= 4) {  // `1/2 kg`
        value = count_at(--measure.first) / value;
      } else if (may_be_thousands && (token(at).text == "000" || !is_title_)) {
        value += 1000.0 * count_at(--measure.first);
      } else if (token(at).gap != ' ' || (may_be_thousands && before <= 2 && unit.unit == Unit::l)) {
        return;  // `4-9 kg` is for whom it is, `8/6 kg` are two things, and `Cola 1 500 ml` could be either.
      }
    }
    if (value * unit.factor < largest_amount && value * unit.factor * Size::one >= 1) {
      measure.size = {std::llround(value * unit.factor * Size::one), 0, unit.unit};
      measure.is_dimension = unit.unit == Unit::m && !unit.counts_in_titles;
      std::for_each(&tokens_[measure.first], &tokens_[measure.last] + 1,
                    [](Token& one) { one.is_used = true; });
      measures_.push_back(measure);
    }
  }

  /// A mobile network, the maker 3M, a model such as `52001G`, the year `2019 г`, `up to 10 kg`, or `20 g
  /// protein`.
  bool is_no_content(const Measure& measure) const {
    constexpr auto names = std::to_array<std::string_view>({"2g", "2.4g", "3g", "4g", "5g", "3m"});
    const std::size_t at = measure.first;
    const std::int32_t number = count_at(at);
    const std::string text = ascii_lower(std::string(token(at).text).append(word(at + 1)));
    return (token(at + 1).gap == 0 && (std::ranges::count(names, text) > 0 || number >= 10'000)) ||
           (word(at + 1) == "г" && number > 1950 && number < 2050 && number != 2000) ||
           role(at - 1) == Role::up_to || meaning_of(word(at - 2), word(at - 1)).role == Role::up_to ||
           (number < 100 && meaning_of(word(at + 1)).key == "g" && role(measure.last + 1) == Role::nutrient);
  }

  std::int32_t take_count(std::size_t at) {
    const std::int32_t count = count_at(at);
    if (count > 0) {
      tokens_[at].is_used = true;
    }
    return count;
  }

  /// Reads `6 x`, `2 x 6 x` or `6 cans of` before a measure, or `x 6` after it.
  void read_multipliers(const Measure& measure, Size& size) {
    std::int64_t count = 0;
    for (std::size_t at = measure.first; count <= most_items;) {
      const bool has_noun = role(at - 2) == Role::pieces || role(at - 2) == Role::packs;
      const bool multiplies = role(at - 1) == Role::times || (has_noun && role(at - 1) == Role::each);
      at -= has_noun ? 3 : 2;
      if (!multiplies || count_at(at) == 0 || !stands_alone(at)) {
        break;
      }
      count = std::max<std::int64_t>(count, 1) * take_count(at);
    }
    const std::size_t after = measure.last + (measure.has_times ? 1 : 2);
    if (count == 0 && (measure.has_times || role(measure.last + 1) == Role::times)) {
      count = take_count(after);
    }
    // `2 x 3 m` may be a rug.
    is_unclear_ = is_unclear_ || count > most_items ||
                  (count > 1 && size.unit == Unit::m && (is_title_ || measure.is_dimension));
    if (count > 0 && !is_unclear_) {
      size.count = static_cast<std::int32_t>(count);
      size.joint = Joint::times;
    } else if (role(measure.first - 2) == Role::times && count_at(measure.first - 1) > 0) {  // `x3 125 g`
      size.count = take_count(measure.first - 1);
      size.joint = Joint::pieces;
    }
  }

  /// Where a text gives a drained weight beside the whole one, the whole one counts.
  Size agreed_measure() {
    const bool says_drained = !measures_.empty() && std::ranges::any_of(tokens_, [](const Token& one) {
      return one.text.size() > 6 && meaning_of(one.text).role == Role::drained;
    });
    Size agreed;
    for (const Measure& measure : measures_) {
      Size size = measure.size;
      size.is_drained = says_drained && measures_.size() == 1;
      read_multipliers(measure, size);
      const bool is_same = fit_of(agreed, size) == SizeFit::same;
      is_unclear_ = is_unclear_ || (!agreed.empty() && !is_same && !says_drained);
      if (agreed.empty() || (is_same ? size.count > agreed.count : size.amount_e6 > agreed.amount_e6)) {
        agreed = size;
      }
    }
    if (!is_title_ && measures_.empty() && tokens_.size() == 2 && role(0) == Role::per) {  // `per kg`
      const Meaning& unit = meaning_of(word(1));
      agreed = {std::llround(unit.factor * Size::one), 0, unit.unit};
    }
    return agreed;
  }

  /// Reads `12 pcs`, `6-pack`, `set of 4`, `twin pack`, or a title's first `2 x`.
  void read_count(std::size_t at, Size& size) {
    if (!token(at).is_number) {
      const std::string_view last = word(at);
      if (last.size() >= 4 && (last.back() | ' ') == 'k' &&
          (role(at) == Role::twin_pack || meaning_of(word(at - 1), last).role == Role::twin_pack)) {
        add_count(2, Joint::pack, size);
      }
      return;
    }
    if (count_at(at) == 0 || !stands_alone(at)) {
      return;
    }
    // `1400u` is a speed.
    const bool ends_word = token(at + 2).gap != 0 && (word(at + 1).size() > 1 || count_at(at) < 1000);
    const Role noun = is_beside_last(at + 1) && ends_word ? role(at + 1) : Role::none;
    const std::size_t lead = at - (role(at - 1) == Role::times ? 2 : 1);
    const bool follows_pack = token(at + 1).gap != 0 || noun != Role::none;
    if (noun == Role::pieces && role(at - 1) == Role::times && size.empty() && count_at(at - 2) > 0) {
      size = {take_count(at) * Size::one, take_count(at - 2), Unit::piece, Joint::times};  // `2 x 12 pcs`
    } else if (noun == Role::packs || meaning_of(word(at + 1), word(at + 2)).role == Role::packs ||
               (at == 0 && noun == Role::times && !token(2).is_number) ||
               (follows_pack &&
                (role(lead) == Role::pack_of || (lead != at - 1 && role(lead) == Role::packs) ||
                 meaning_of(word(at - 2), word(at - 1)).role == Role::pack_of))) {
      add_count(take_count(at), Joint::pack, size);
    } else if (noun == Role::pieces) {
      add_count(take_count(at), Joint::pieces, size);
    }
  }

  void add_count(std::int32_t count, Joint joint, Size& size) {
    if (size.count == 0) {
      size.count = count;
      size.joint = joint;
    }
    is_unclear_ = is_unclear_ || (count != size.count && count != size.pieces() && count != 1);
  }

  bool is_title_;
  static thread_local std::vector<Token> tokens_;
  std::vector<Measure> measures_;
  bool is_unclear_ = false;
};

thread_local std::vector<Token> SizeParser::tokens_;

}  // namespace

Size size_in_title(std::string_view title) {
  return SizeParser(title, true).size();
}

Size parse_size(std::string_view text) {
  return text.empty() ? Size{} : SizeParser(text, false).size();
}

std::string with_standard_amounts(std::string_view title) {
  SizeParser parser(title, true);
  parser.size();
  std::string text;
  const char* copied = title.data();
  for (const Measure& measure : parser.measures()) {
    const std::string_view written = parser.text_of(measure);
    std::string standard = to_string(measure.size);
    std::erase(standard, ' ');
    text.append(copied, written.data()).append(" ").append(standard).append(measure.has_times ? " x" : "");
    copied = written.data() + written.size();
  }
  return text.append(copied, title.data() + title.size());
}

}  // namespace pricefeed
