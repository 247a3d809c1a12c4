#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "feed/unpack/feed_file.hpp"

namespace pricefeed {

class SheetWriter;

[[noreturn]] void refuse_workbook(std::string_view damage);

/// Streams the XML files in a workbook's zip through expat.
class WorkbookXml {
 public:
  struct Attributes {
    /// The value, or empty text. A name without a prefix fits one with any prefix.
    std::string_view operator[](std::string_view name) const;

    const char** pairs;
  };

  /// Elements are named without their prefix.
  class Listener {
   public:
    virtual void open(std::string_view name, Attributes attributes) = 0;
    virtual void close(std::string_view /*name*/) {}

    std::string* text_target = nullptr;  ///< Text is appended here while it is set.

   protected:
    ~Listener() = default;
  };

  WorkbookXml(const File& zip, const SpoolOptions& spooling) : zip_(zip), spooling_(spooling) {}

  /// Throws a Refusal when the file is missing or broken, or when all that was read is over the feed's limit.
  void read(const std::string& path, Listener& listener);

  /// For a file in which only the attributes matter.
  void for_each_element(const std::string& path,
                        const std::function<void(std::string_view, Attributes)>& visit);

  const SpoolOptions& spooling() const { return spooling_; }

 private:
  const File& zip_;
  const SpoolOptions& spooling_;
  std::int64_t unpacked_ = 0;
};

// Each writes no sheet for a document of another kind.
void read_xlsx(WorkbookXml& workbook, const std::vector<std::string>& paths, SheetWriter& sheets);
void read_ods(WorkbookXml& workbook, SheetWriter& sheets);

}  // namespace pricefeed
