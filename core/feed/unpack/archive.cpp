#include "feed/unpack/archive.hpp"

#include <clocale>

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "base/text/wording.hpp"

namespace pricefeed {

namespace {

constexpr std::size_t archive_block_size = std::size_t{256} << 10;

/// libarchive converts names to the thread's locale, and loses those that the locale cannot show. The handle
/// puts the earlier locale back.
Handle<std::remove_pointer_t<locale_t>, ::uselocale> use_utf8_locale() {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return {::uselocale(utf8), {}};
}

}  // namespace

Archive::Archive(const File& packed, Kind kind) : reader_(archive_read_new()) {
  const auto earlier_locale = use_utf8_locale();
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
  if (archive_read_open_fd(reader, packed.descriptor(), archive_block_size) != ARCHIVE_OK ||
      (kind == Kind::stream && archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE)) {
    refuse();
  }
}

std::optional<std::string> Archive::next_file() {
  const auto earlier_locale = use_utf8_locale();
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

void Archive::extract(const ByteSink& sink) {
  std::string block(archive_block_size, '\0');
  while (const la_ssize_t size = archive_read_data(reader_.get(), block.data(), block.size())) {
    if (size < 0) {
      refuse();
    }
    sink({block.data(), static_cast<std::size_t>(size)});
  }
}

void Archive::refuse() const {
  const char* damage = archive_error_string(reader_.get());
  throw Refusal::with_fix(Code::archive_damaged, "The packed file cannot be unpacked ({}).",
                          printable(damage != nullptr ? damage : "it is damaged"));
}

}  // namespace pricefeed
