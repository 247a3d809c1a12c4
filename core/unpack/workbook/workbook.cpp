#include "unpack/workbook/workbook.hpp"

#include <algorithm>

#include "unpack/workbook/sheet_writer.hpp"
#include "unpack/workbook/workbook_xml.hpp"

namespace pricefeed {

bool is_office_file(const std::vector<std::string>& paths) {
  return std::ranges::count(paths, "[Content_Types].xml") +
             std::ranges::count(paths, "META-INF/manifest.xml") >
         0;
}

FeedFile read_workbook(const File& zip, const std::vector<std::string>& paths, const SpoolOptions& spooling) {
  return BundleWriter::write(spooling, [&](BundleWriter& bundle) {
    WorkbookXml workbook(zip, spooling);
    SheetWriter sheets(bundle);
    std::ranges::count(paths, "content.xml") > 0 ? read_ods(workbook, sheets)
                                                 : read_xlsx(workbook, paths, sheets);
    if (bundle.bundle.parts.empty()) {
      throw Refusal(Code::format_unknown,
                    "The file is an office document, but no workbook that can be read. Save it as xlsx, ods "
                    "or CSV, without a password.");
    }
  });
}

}  // namespace pricefeed
