#pragma once

#include "feed/read/layout.hpp"
#include "feed/read/parser.hpp"
#include "feed/read/splitter.hpp"

namespace pricefeed {

// Each format has a folder, and in it a file for each of three jobs: to find the layout, to split and to
// parse.

/// Finds the separator and the header, which title rows may precede.
Layout detect_csv_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials);
Layout detect_sheet_layout(const FeedText& text, const FindEssentials& find_essentials);
std::unique_ptr<Splitter> open_csv_splitter(const FeedText& text, const Layout& layout);
std::unique_ptr<Parser> open_csv_parser(const FeedText& text, const Layout& layout,
                                        const Selection& selection);

/// Finds the record: the outermost element that has an id and a price. It is not the most frequent one, since
/// categories may outnumber offers.
Layout detect_xml_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials);
std::unique_ptr<Splitter> open_xml_splitter(const FeedText& text, const Layout& layout);
std::unique_ptr<Parser> open_xml_parser(const FeedText& text, const Layout& layout,
                                        const Selection& selection);

/// Finds the records: the outermost objects that have an id and a price.
Layout detect_json_layout(const FeedText& text, const ReadOptions& options,
                          const FindEssentials& find_essentials);
std::unique_ptr<Splitter> open_json_splitter(const FeedText& text, const Layout& layout);
std::unique_ptr<Parser> open_json_parser(const FeedText& text, const Layout& layout,
                                         const Selection& selection);

}  // namespace pricefeed
