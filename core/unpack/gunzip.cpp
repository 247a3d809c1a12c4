#include <new>

#include "unpack/unpack.hpp"
#define ZLIB_CONST
#include <zlib.h>

#include "model/report.hpp"
#include "os/c_library.hpp"

namespace pricefeed {
namespace {

[[noreturn]] void refuse(const char* damage) {
  throw Refusal::with_fix(Code::archive_damaged, "The gzip file is damaged ({}).", damage);
}

}  // namespace

void gunzip(const File& packed, const ByteSink& sink) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) {
    throw std::bad_alloc();
  }
  const Handle<z_stream, inflateEnd> owner(&stream);
  std::string block(std::size_t{256} << 10, '\0');
  bool at_member_end = false;

  pour(packed, [&](std::string_view bytes) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    while (stream.avail_in > 0) {
      // Another member may follow, or the padding that scripts and tape blocks leave.
      if (at_member_end && *stream.next_in <= ' ' && *stream.next_in != 0x1F) {
        ++stream.next_in;
        --stream.avail_in;
        continue;
      }
      stream.next_out = reinterpret_cast<Bytef*>(block.data());
      stream.avail_out = static_cast<uInt>(block.size());
      const int status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) {
        refuse(stream.msg != nullptr ? stream.msg : zError(status));
      }
      sink({block.data(), block.size() - stream.avail_out});
      at_member_end = status == Z_STREAM_END;
      if (at_member_end) {
        inflateReset(&stream);
      }
    }
  });
  if (!at_member_end) {
    refuse("it is cut off");
  }
}

}  // namespace pricefeed
