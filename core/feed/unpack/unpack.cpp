#include "feed/unpack/unpack.hpp"

#include <algorithm>
#include <array>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/archive.hpp"
#include "feed/unpack/bundle.hpp"
#include "feed/unpack/gunzip.hpp"
#include "feed/unpack/workbook/sheet_writer.hpp"
#include "feed/unpack/workbook/workbook_xml.hpp"

namespace pricefeed {

namespace {

using namespace std::string_view_literals;

enum class Packing : std::uint8_t { none, gzip, stream, files, empty_archive };

constexpr std::size_t signature_size = 512;

Packing packing_of(std::string_view head) {
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    Packing packing;
  };
  constexpr auto signatures = std::to_array<Signature>({
      {0, "\x1F\x8B", Packing::gzip},
      {0, "PK\x03\x04", Packing::files},
      {0, "PK\x05\x06", Packing::empty_archive},
      {257, "ustar\0"sv, Packing::files},
      {257, "ustar  \0"sv, Packing::files},
      {0, "BZh", Packing::stream},
      {0, "\xFD\x37zXZ", Packing::stream},
      {0, "\x28\xB5\x2F\xFD", Packing::stream},
  });
  for (const auto& [offset, bytes, packing] : signatures) {
    if (head.size() > offset && head.substr(offset).starts_with(bytes)) {
      return packing;
    }
  }
  return Packing::none;
}

std::string file_name_of(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

bool is_litter(const std::string& path) {
  const std::string name = ascii_lower(file_name_of(path));
  return path.starts_with("__MACOSX/") || name.starts_with('.') || name.starts_with("~$") ||
         name == "thumbs.db";
}

bool marks_office_file(const std::string& path) {
  return path == "[Content_Types].xml" || path == "META-INF/manifest.xml";
}

std::vector<std::string> paths_in(const File& packed) {
  constexpr std::size_t most_files = 10'000;
  std::vector<std::string> paths;
  Archive archive(packed, Archive::Kind::files);
  for (std::size_t count = 0; const auto path = archive.next_file(); ++count) {
    if (count == most_files) {
      throw Refusal::with_fix(Code::archive_unclear, "The archive holds over {} files.", grouped(most_files));
    }
    if (!is_litter(*path)) {
      paths.push_back(*path);
    }
  }
  return paths;
}

/// The path of the one file that can be the feed.
std::string lone_feed_among(const std::vector<std::string>& paths) {
  for (const std::string_view endings : {".csv .tsv .xml .json .jsonl", ".xlsx .xlsm .ods"}) {
    const auto has_ending = [&](const std::string& path) {
      return std::ranges::count(split(endings, " "),
                                ascii_lower(std::filesystem::path(path).extension().native())) > 0;
    };
    const auto count = std::ranges::count_if(paths, has_ending);
    if (count == 1) {
      return *std::ranges::find_if(paths, has_ending);
    }
    if (count > 1) {
      break;
    }
  }
  if (paths.size() != 1) {
    throw Refusal::with_fix(Code::archive_unclear, "The archive holds {}.",
                            paths.empty() ? "no file" : "several files: " + listed(paths));
  }
  return paths.front();
}

/// `paths` are those in an archive, of which one has to be the feed.
void unpack_layer(const File& packed, Packing packing, const std::vector<std::string>& paths,
                  const ByteSink& sink) {
  if (packing == Packing::gzip) {
    Gunzip content(packed);
    std::string block(std::size_t{256} << 10, '\0');
    while (const std::size_t size = content.read(block)) {
      sink({block.data(), size});
    }
  } else if (packing == Packing::stream) {
    if (Archive archive(packed, Archive::Kind::stream); archive.next_file()) {
      archive.extract(sink);
    }
  } else {
    const std::string wanted = lone_feed_among(paths);
    Archive archive(packed, Archive::Kind::files);
    while (archive.next_file().value() != wanted) {
    }
    archive.extract(sink);
  }
}

/// Turns an xlsx or ods file into a bundle of its sheets, in bounded memory. Refuses any other office file.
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

FeedFile unpack_layers(FeedFile feed, const SpoolOptions& spooling, const std::string& member,
                       int layers_left);

FeedFile bundle_members(const File& packed, const std::vector<std::string>& paths,
                        const SpoolOptions& spooling, const std::string& member, int layers_left) {
  // A file's name alone counts only if no whole path fits, so that old/offers.csv is not read with
  // offers.csv.
  const bool is_path =
      std::ranges::any_of(paths, [&](const std::string& path) { return fits_pattern(path, member); });
  const auto is_wanted = [&](const std::string& path) {
    return !is_litter(path) && fits_pattern(is_path ? path : file_name_of(path), member);
  };
  std::vector<std::string> wanted;
  std::ranges::copy_if(paths, std::back_inserter(wanted), is_wanted);
  const auto folder_of = [](const std::string& path) { return path.substr(0, path.rfind('/') + 1); };
  if (!is_path &&
      std::ranges::adjacent_find(wanted, std::ranges::not_equal_to(), folder_of) != wanted.end()) {
    Refusal refusal(Code::archive_unclear, fmt::format("The archive has {} in several folders: {}.",
                                                       printable(member), listed(wanted)));
    refusal.reason.hint = "Put the folder into member under [feed], or */ for all folders.";
    throw Refusal(refusal);
  }
  if (wanted.empty()) {
    Refusal refusal(Code::archive_unclear, fmt::format("The archive has no file named {}. It holds: {}.",
                                                       printable(member), listed(paths)));
    refusal.reason.hint = "If the name has changed, set member under [feed].";
    throw Refusal(refusal);
  }
  return BundleWriter::write(spooling, [&](BundleWriter& writer) {
    Archive archive(packed, Archive::Kind::files);
    for (std::int64_t extracted = 0; const auto path = archive.next_file();) {
      if (!is_wanted(*path)) {
        continue;
      }
      within_part(printable(*path), [&] {
        FeedFile file = spool(spooling, [&](const ByteSink& sink) { archive.extract(sink); });
        check_size(extracted += file.size, spooling);
        writer.add(*path, unpack_layers(std::move(file), spooling, "", layers_left).file, "");
      });
    }
  });
}

FeedFile unpack_layers(FeedFile feed, const SpoolOptions& spooling, const std::string& member,
                       int layers_left) {
  const Packing packing = packing_of(feed.file.head(signature_size));
  if (packing == Packing::none) {
    return feed;
  }
  if (layers_left == 0) {
    throw Refusal(Code::archive_unclear, "The feed is packed over 4 times. Pack it once.");
  }
  const auto paths = packing == Packing::files ? paths_in(feed.file) : std::vector<std::string>();
  if (std::ranges::any_of(paths, marks_office_file)) {
    return read_workbook(feed.file, paths, spooling);
  }
  if (packing == Packing::files && !member.empty()) {
    return bundle_members(feed.file, paths, spooling, member, layers_left - 1);
  }
  feed = spool(spooling, [&](const ByteSink& sink) { unpack_layer(feed.file, packing, paths, sink); });
  return unpack_layers(std::move(feed), spooling, member, layers_left - 1);
}

}  // namespace

bool is_packed(const File& file) {
  return packing_of(file.head(signature_size)) != Packing::none;
}

FeedFile unpack(FeedFile feed, const SpoolOptions& spooling, const std::string& member) {
  if (const auto size = Gunzip::stated_size(feed.file);
      spooling.keeps_gzip && size >= feed.size && size <= spooling.max_size) {
    std::string head(signature_size, '\0');
    head.resize(Gunzip(feed.file).read(head));
    if (packing_of(head) == Packing::none) {
      feed.size = *size;
      return feed;
    }
  }
  return unpack_layers(std::move(feed), spooling, member, 4);
}

File open_unpacked(const std::filesystem::path& path) {
  return unpack({File::open(path), 0, ""}, {scratch_folder(), std::int64_t{8} << 30}).file;
}

}  // namespace pricefeed
