#include "unpack/unpack.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include "model/report.hpp"
#include "os/c_library.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

using namespace std::string_view_literals;
using Unpacker = void (*)(const File&, const ByteSink&);

/// Reads with libarchive. Any damage is a Refusal.
class Archive {
 public:
  enum class Kind {
    stream,  ///< bzip2, xz or zstd: one file without a name.
    files,   ///< zip or tar.
  };

  Archive(const File& packed, Kind kind) : reader_(archive_read_new()) {
    archive* reader = reader_.get();
    if (kind == Kind::stream) {
      archive_read_support_filter_bzip2(reader);
      archive_read_support_filter_xz(reader);
      archive_read_support_filter_zstd(reader);
      archive_read_support_format_raw(reader);
      archive_read_support_format_empty(reader);
    } else {
      // Only the seekable reader insists on the directory at the end, and so notices a file that is cut off.
      archive_read_support_format_zip_seekable(reader);
      archive_read_support_format_tar(reader);
    }
    ::lseek(packed.descriptor(), 0, SEEK_SET);
    if (archive_read_open_fd(reader, packed.descriptor(), block_size) != ARCHIVE_OK) {
      refuse();
    }
    if (kind == Kind::stream && archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE) {
      refuse();
    }
  }

  /// Moves to the next regular file, and gives its path.
  std::optional<std::string> next_file() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) {
        return std::nullopt;
      }
      // A warning here is about a name that the locale cannot show.
      if (status < ARCHIVE_WARN) {
        refuse();
      }
      if (archive_entry_filetype(entry) == AE_IFREG) {
        const char* path = archive_entry_pathname(entry);
        return path != nullptr ? path : "?";
      }
    }
  }

  void extract(const ByteSink& sink) {
    std::string block(block_size, '\0');
    while (const la_ssize_t size = archive_read_data(reader_.get(), block.data(), block.size())) {
      if (size < 0) {
        refuse();
      }
      sink({block.data(), static_cast<std::size_t>(size)});
    }
  }

 private:
  static constexpr std::size_t block_size = std::size_t{256} << 10;

  [[noreturn]] void refuse() const {
    const char* damage = archive_error_string(reader_.get());
    throw Refusal::with_fix(Code::archive_damaged, "The packed file cannot be unpacked ({}).",
                            printable(damage != nullptr ? damage : "it is damaged"));
  }

  Handle<archive, archive_read_free> reader_;
};

void decompress(const File& packed, const ByteSink& sink) {
  Archive archive(packed, Archive::Kind::stream);
  if (archive.next_file()) {
    archive.extract(sink);
  }
}

bool is_litter(const std::string& path) {
  const std::string name = ascii_lower(std::filesystem::path(path).filename().native());
  return path.starts_with("__MACOSX/") || name.starts_with('.') || name == "thumbs.db";
}

bool has_feed_extension(const std::string& path) {
  constexpr std::array extensions{".csv", ".tsv", ".xml", ".json", ".jsonl"};
  return std::ranges::count(extensions, ascii_lower(std::filesystem::path(path).extension().native())) > 0;
}

[[noreturn]] void refuse_contents(const std::vector<std::string>& paths) {
  throw Refusal::with_fix(Code::archive_unclear, "The archive holds {}.",
                          paths.empty() ? "no file" : "several files: " + listed(paths));
}

std::string feed_inside(const File& packed) {
  constexpr std::size_t most_files = 1000;
  std::vector<std::string> paths;
  Archive archive(packed, Archive::Kind::files);
  for (auto path = archive.next_file(); path && paths.size() < most_files; path = archive.next_file()) {
    if (*path == "[Content_Types].xml" || *path == "META-INF/manifest.xml") {
      throw Refusal(Code::format_unknown,
                    "The file is a spreadsheet or document, not a feed. Save it as CSV.");
    }
    if (!is_litter(*path)) {
      paths.push_back(*path);
    }
  }
  if (paths.size() < most_files && std::ranges::count_if(paths, has_feed_extension) == 1) {
    return *std::ranges::find_if(paths, has_feed_extension);
  }
  if (paths.size() != 1) {
    refuse_contents(paths);
  }
  return paths.front();
}

void extract_feed(const File& packed, const ByteSink& sink) {
  const std::string feed = feed_inside(packed);
  Archive archive(packed, Archive::Kind::files);
  while (archive.next_file().value() != feed) {
  }
  archive.extract(sink);
}

Unpacker unpacker_for(const File& file) {
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    Unpacker unpacker;
  };
  constexpr auto signatures = std::to_array<Signature>({
      {0, "\x1F\x8B", gunzip},
      {0, "PK\x03\x04", extract_feed},
      {0, "PK\x05\x06", [](const File&, const ByteSink&) { refuse_contents({}); }},
      {257, "ustar\0"sv, extract_feed},
      {257, "ustar  \0"sv, extract_feed},
      {0, "BZh", decompress},
      {0, "\xFD\x37zXZ", decompress},
      {0, "\x28\xB5\x2F\xFD", decompress},
  });
  const std::string head = file.head(512);
  for (const auto& [offset, bytes, unpacker] : signatures) {
    if (head.size() > offset && std::string_view(head).substr(offset).starts_with(bytes)) {
      return unpacker;
    }
  }
  return nullptr;
}

}  // namespace

bool is_packed(const File& file) {
  return unpacker_for(file) != nullptr;
}

FeedFile unpack(FeedFile feed, const SpoolOptions& spooling) {
  constexpr int most_layers = 4;
  for (int layers = 0; const Unpacker unpacker = unpacker_for(feed.file); ++layers) {
    if (layers == most_layers) {
      throw Refusal(Code::archive_unclear,
                    fmt::format("The feed is packed over {} times. Pack it once.", most_layers));
    }
    feed = spool(spooling, [&](const ByteSink& sink) { unpacker(feed.file, sink); });
  }
  return feed;
}

}  // namespace pricefeed
