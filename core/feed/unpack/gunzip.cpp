#include "feed/unpack/gunzip.hpp"

#include <array>

#include <isa-l/igzip_lib.h>

#include "model/report.hpp"

namespace pricefeed {

struct Gunzip::State : inflate_state {
  std::array<char, std::size_t{128} << 10> input;
};

Gunzip::Gunzip(const File& packed) : packed_(packed), state_(std::make_unique_for_overwrite<State>()) {
  isal_inflate_init(state_.get());
  state_->block_state = ISAL_BLOCK_FINISH;
}

Gunzip::~Gunzip() = default;

bool Gunzip::read_input() {
  offset_ -= state_->avail_in;
  state_->next_in = reinterpret_cast<std::uint8_t*>(state_->input.data());
  state_->avail_in = static_cast<std::uint32_t>(packed_.read_at(offset_, state_->input));
  offset_ += state_->avail_in;
  return state_->avail_in > 0;
}

// Another member may follow, or the padding that scripts and tape blocks leave.
bool Gunzip::start_member() {
  while ((state_->avail_in > 0 || read_input()) && *state_->next_in <= ' ' && *state_->next_in != 0x1F) {
    ++state_->next_in;
    --state_->avail_in;
  }
  if (!read_input()) {  // The library has to get the header in one piece.
    return false;
  }
  isal_inflate_reset(state_.get());
  state_->crc_flag = ISAL_GZIP;
  return true;
}

std::size_t Gunzip::read(std::span<char> buffer) {
  state_->next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
  state_->avail_out = static_cast<std::uint32_t>(buffer.size());
  while (state_->avail_out > 0 && (state_->block_state != ISAL_BLOCK_FINISH || start_member())) {
    const bool has_input = state_->avail_in > 0 || read_input();
    const int status = isal_inflate(state_.get());
    const bool is_cut_off = !has_input && state_->avail_out > 0 && state_->block_state != ISAL_BLOCK_FINISH;
    if (status != ISAL_DECOMP_OK || is_cut_off) {
      throw Refusal::with_fix(Code::archive_damaged, "The gzip file is damaged ({}).",
                              status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                              : status == ISAL_DECOMP_OK        ? "it is cut off"
                                                                : "it has invalid data");
    }
  }
  return buffer.size() - state_->avail_out;
}

std::optional<std::int64_t> Gunzip::stated_size(const File& file) {
  if (file.head(2) != "\x1F\x8B") {
    return std::nullopt;
  }
  std::uint32_t size = 0;
  file.read_at(std::max<std::int64_t>(file.status().st_size - 4, 0),
               {reinterpret_cast<char*>(&size), sizeof size});
  return le32toh(size);
}

}  // namespace pricefeed
