#pragma once

#include <optional>
#include <string>
#include <vector>

#include "feed/unpack/feed_file.hpp"

namespace pricefeed {

/// A file, page or sheet within a bundle.
struct Part {
  std::string name{};  ///< Such as "page 3" or "offers-2.csv". For a sheet it is that of its workbook, and
                       ///< may be empty.
  std::string charset{};
  std::string sheet{};  ///< Set for a sheet, whose text has the form that sheet_text.hpp describes.
  bool is_hidden = false;
  std::int64_t begin = 0;
  std::int64_t size = 0;
  bool is_gzip = false;  ///< Only a whole file can be. Its size is then the one that it states.
};

/// A feed that came in named parts. They are written into one file, so that it is hashed, kept and approved
/// like any other.
struct Bundle {
  /// Reads a file's list of parts. A file that is no bundle has one part without a name.
  static Bundle of(const File& file, const std::string& charset = "");

  std::vector<Part> parts{};
  bool is_paged = false;  ///< The parts are an API's pages, and all of them.
  std::string date{};     ///< Of a file that was chosen as the newest. A later date sorts later.
};

/// Runs `work`, and adds the part's name to any Refusal that it throws.
template <class Work>
decltype(auto) within_part(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    throw refusal.in_part(name);
  }
}

bool is_bundle(const File& file);

/// The size of a kept file, or of its content if it is a gzip.
std::int64_t content_size(const File& file);

class BundleWriter {
 public:
  /// Returns the bundle that `produce` has written.
  static FeedFile write(const SpoolOptions& spooling, const std::function<void(BundleWriter&)>& produce);

  /// What is appended from now on belongs to that part.
  void start(const Part& part);
  void append(std::string_view bytes);

  /// Adds a whole file under that name. If it is a bundle itself, its parts are added.
  void add(const std::string& name, const File& file, const std::string& charset);

  Bundle bundle;

 private:
  explicit BundleWriter(const ByteSink& sink) : sink_(sink) {}

  const ByteSink& sink_;
  std::string pending_;
};

}  // namespace pricefeed
