#include <catch2/catch.hpp>
#include <expat.h>
#include <pugixml.hpp>

#include "base/os/c_library.hpp"
#include "feed/read/records_in.hpp"
#include "feed/read/xml/plain_xml.hpp"
#include "property.hpp"

namespace pricefeed {
namespace {

TEST_CASE("XML records far into a file are cut where they end, whatever they hold") {
  const auto [rest, expected] = GENERATE(table<std::string, Lines>({
      {"<item><id>A</id><d><![CDATA[</item><item>]]></d><price>1</price></item></a>", {"20002:A=1"}},
      {"<item><id>A</id><!-- </item> --><?p </item>?><price>1</price></item ></a>", {"20002:A=1"}},
      {"<item><id>A</id><item>x</item><item/><items/><price>1</price></item></a>", {"20002:A=1"}},
      {"<item id='A/>' price=\"1\"/>\n<item id='B' price='2'></item></a>", {"20002:A/>=1", "20003:B=2"}},
      {"<Item><id>A</id><price>1</price></Item>\n<part><item><id>B</id></item></part></a>",
       {"20002:A=1", "20003:B="}},
      {"<item><id>P</id>\n<variant><id>A</id><price>1</price></variant>\n<variant><id>B</id><price>2</"
       "price></variant></item></a>",
       {"20003:A=1", "20004:B=2"}},
      {"<item><id>A</id></item>\n<item><id>B & C</id></item></a>", {"20002:A=", "xml_malformed at 20003"}},
      {"<item><id>A</price></item></a>", {"xml_malformed at 20002"}},
      {"<item><id>\xFF</id></item></a>", {"encoding_invalid at 20002"}},
      {"<item><id>A</id></item>\n<item><id>B", {"20002:A=", "xml_malformed at 20003"}},
      {"</a><item><id>A</id></item>", {"xml_malformed at 20002"}},
  }));
  CHECK(after_many(records_in("<a>\n" + repeated("<item><id>X</id><price>5</price></item>\n") + rest)) ==
        expected);
}

TEST_CASE("the XML record is the element with an id and a price, though others outnumber it") {
  CHECK(records_in("<a><c><id>1</id></c><c><id>2</id></c><o id='A'><price>1</price></o></a>") ==
        Lines{"1:A=1"});
}

TEST_CASE("expat takes every element that is plain and that pugixml takes") {
  constexpr auto pieces =
      std::to_array<std::string_view>({"<b>",
                                       "</b>",
                                       "<b/>",
                                       "<b",
                                       " c='1'",
                                       " c=\"<\"",
                                       " d='&'",
                                       "e='2'",
                                       ">",
                                       "/>",
                                       " ",
                                       "x",
                                       "é",
                                       "&amp;",
                                       "&",
                                       "&#0;",
                                       "&#xD800;",
                                       "&#65;",
                                       "&#x;",
                                       "&e;",
                                       "<![CDATA[",
                                       "]]>",
                                       "]",
                                       "<!--",
                                       "--",
                                       "-->",
                                       "<?p?>",
                                       "<1>",
                                       "</1>",
                                       "\x01",
                                       "\xEF\xBF\xBE",
                                       "\xFF",
                                       "</a>",
                                       "<a>",
                                       "0123456789012345678901234567890123456789012345678901234567"});
  int plain = 0;
  check_property([&] {
    for (int repeat = 0; repeat < 100; ++repeat) {
      std::string element = "<a>";
      for (std::size_t count = pick(6); count > 0; --count) {
        element += pick_from(pieces);
      }
      element += "</a>";
      if (is_plain_xml(element, 10) && pugi::xml_document().load_buffer(element.data(), element.size())) {
        const Handle<XML_ParserStruct, XML_ParserFree> expat(XML_ParserCreate("UTF-8"));
        RC_LOG() << element << "\n";
        RC_ASSERT(XML_Parse(expat.get(), element.data(), static_cast<int>(element.size()), 1) ==
                  XML_STATUS_OK);
        ++plain;
      }
    }
  });
  CHECK(plain > 1000);
}

TEST_CASE("XML that declares entities is refused") {
  CHECK(records_in("<!DOCTYPE a [<!ENTITY e 'x'>]><a/>") == Lines{"xml_entities at 1"});
}

}  // namespace

}  // namespace pricefeed
