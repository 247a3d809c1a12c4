#include <catch2/catch.hpp>

#include "model/size_parser.hpp"
#include "property.hpp"

namespace pricefeed {
namespace {

std::string content_of(const Size& size) {
  const Size content = size.content();
  return content.empty() ? ""
                         : amount_text(content) + " " + std::string(name_of(content.unit)) +
                               (content.count > 0 ? " of " + std::to_string(content.count) : "");
}

using Cases = std::vector<std::pair<const char*, const char*>>;

TEST_CASE("an amount or a pack gives the same content in a field and in a title") {
  for (const auto& [text, content] : Cases{{"750ml", "0.75 l"},
                                           {"0,75 l", "0.75 l"},
                                           {"75 CL", "0.75 l"},
                                           {"6 x 33 cl", "1.98 l of 6"},
                                           {"6×33cl", "1.98 l of 6"},
                                           {"x102g", "0.102 kg"},
                                           {"Per 500 g", "0.5 kg"},
                                           {"900 г", "0.9 kg"},
                                           {"12 stuks", "12 piece"},
                                           {"1\u00a0kg", "1 kg"},
                                           {"1.500 ml", "1.5 l"},
                                           {"1.500 kg", "1.5 kg"},
                                           {"1 000 g", "1 kg"},
                                           {"1/2 kg", "0.5 kg"},
                                           {"½ l", "0.5 l"},
                                           {"500 g x12", "6 kg of 12"},
                                           {"1,5ltx6", "9 l of 6"},
                                           {"2 x 6 x 33 cl", "3.96 l of 12"},
                                           {"6 flessen à 75 cl", "4.5 l of 6"},
                                           {"33 cl 6-pack", "1.98 l of 6"},
                                           {"6er Pack 0,5 Liter", "3 l of 6"},
                                           {"2 x 12 pcs", "24 piece of 2"},
                                           {"2,5 m²", "2.5 m2"},
                                           {"25 m", "25 m"},
                                           {"16 fl oz", "0.473176 l"},
                                           {"1 lb (454 g)", "0.453592 kg"},
                                           {"6 x 33 cl (1.98 l)", "1.98 l of 6"},
                                           {"400 g, drained 240 g", "0.4 kg"},
                                           {"6 х 0,5 л", "3 l of 6"},
                                           {"set of 4", "  of 4"},
                                           {"twin pack", "  of 2"},
                                           {".5 l", "0.5 l"},
                                           {"33 cl 4-pak", "1.32 l of 4"},
                                           // These are unclear.
                                           {"", ""},
                                           {"750", ""},
                                           {"0 g", ""},
                                           {"200-250 g", ""},
                                           {"500 g + 100 g", ""},
                                           {"10 pcs 52 g", ""},
                                           {"240 g drained", ""},
                                           {"80 g/m2", ""},
                                           {"99999999999999999999 kg", ""},
                                           {"1.2.3 l", ""},
                                           {",5 l", ""},
                                           {"5 m x 10 mm", ""},
                                           {"10 x 15 cm", ""},
                                           {"6-pack 1,98 l", "  of 6"},
                                           {"90 g 3-pack", "  of 3"}}) {
    CAPTURE(text);
    CHECK(content_of(parse_size(text)) == content);
    CHECK(content_of(size_in_title(std::string("Brio Cola ") + text)) == content);
  }
}

TEST_CASE("a field may have units that a title uses for other things") {
  for (const auto& [text, content] : Cases{{"250 mg", "0.00025 kg"},
                                           {"55 in", "1.397 m"},
                                           {"5g", "0.005 kg"},
                                           {"per kg", "1 kg"},
                                           {"46 db", "46 piece"},
                                           {"1 500 ml", "1.5 l"},
                                           {"2019 г", "2.019 kg"},
                                           {"2 x 3 m", "6 m of 2"}}) {
    CAPTURE(text);
    CHECK(content_of(parse_size(text)) == content);
    CHECK(size_in_title(text).empty());
  }
}

TEST_CASE("the other numbers in a title are no part of its size") {
  for (const auto& [title, content] : Cases{{"Flour 100% x 1 kg", "1 kg"},
                                            {"Paste 4 in 1 180 g", "0.18 kg"},
                                            {"Fono X6 128GB 5G", ""},
                                            {"KD55L cable", ""},
                                            {"Fono 52001G", ""},
                                            {"Washer 1400U", ""},
                                            {"Baby seat up to 10 kg", ""},
                                            {"Bar 20g protein 55 g", "0.055 kg"},
                                            {"Formula 2 800 g", "0.8 kg"},
                                            {"Nappies 4-9 kg 44 pcs", "44 piece"},
                                            {"Wine 2019 750ml", "0.75 l"},
                                            {"Cleaner X6 Lavender 55g", "0.055 kg"},
                                            {"3M tape 50 m", "50 m"}}) {
    CAPTURE(title);
    CHECK(content_of(size_in_title(title)) == content);
  }
}

TEST_CASE("amounts get one spelling, and codes stay whole") {
  CHECK(with_standard_amounts("Cocoa 70% X 0,1 Kilo") == "Cocoa 70%  100g");
  CHECK(with_standard_amounts("WMF147X 7 kg") == "WMF147X  7kg");
}

TEST_CASE("sizes are compared by their amounts") {
  using enum SizeFit;
  for (const auto& [one, other, fit] : std::vector<std::tuple<const char*, const char*, SizeFit>>{
           {"1 l", "1000 ml", same},
           {"12 oz", "340 g", same},
           {"3 x 90 g", "270 g", same},
           {"2 pcs 240 g", "240 g", same},
           {"90 g", "100 g", near},
           {"240 g drained", "400 g", near},
           {"89 g", "150 ml", near},
           {"10 pcs", "12 pcs", near},
           {"500 g", "", unknown},
           {"25 bags", "50 g", unknown},
           {"10 m", "1 kg", unknown},
           {"300 ml", "1.5 l", contradictory},
           {"1 kg", "Per 500 g", contradictory},
           {"0,95 l", "450 ml", contradictory},
           {"6 x 33 cl", "33 cl", contradictory},
           {"33 cl 6 stuks", "33 cl", contradictory},
           {"4-pack", "8 pcs", contradictory},
           {"2 x 500 ml", "4 x 250 ml", contradictory}}) {
    CAPTURE(one, other);
    CHECK(fit_of(size_in_title(one), size_in_title(other)) == fit);
    CHECK(fit_of(size_in_title(other), size_in_title(one)) == fit);
  }
}

TEST_CASE("a size that is written out is read back with the same meaning") {
  check_property([] {
    const auto joint = *rc::gen::element(Size::Joint::times, Size::Joint::pack, Size::Joint::pieces);
    const std::int32_t count = *rc::gen::element(0, 2, 6, 24);
    const Size size{*rc::gen::inRange<std::int64_t>(1, 5000) * *rc::gen::element(1, 10, 1000, 1'000'000),
                    count, *rc::gen::element(Unit::kg, Unit::l, Unit::m, Unit::m2),
                    count > 0 ? joint : Size::Joint::whole, *rc::gen::arbitrary<bool>()};
    RC_ASSERT(to_string(parse_size(to_string(size))) == to_string(size));
    RC_ASSERT(parse_size(to_string(size)) == size);
  });
}

}  // namespace
}  // namespace pricefeed
