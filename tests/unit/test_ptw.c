/* The PTWRITE decoder. Streams with PTW packets come from libipt's encoder, since the recordings
 * from real CPUs hold none. */
#include "recordings.h"

#ifdef HAVE_LIBIPT
#include "base/random.h"
#include "sampling/hardware/ptw.h"

#include <intel-pt.h>

enum { MOST_WRITES = 2000 };

static uint8_t stream[64 * MOST_WRITES];
static struct pt_encoder *encoder;
static struct {
    struct mt_ptwrite writes[MOST_WRITES];
    size_t count, gaps;
    uint64_t packets;
} decoded;

static void begin_stream(void)
{
    struct pt_config config = {.size = sizeof config, stream, stream + sizeof stream};
    encoder = pt_alloc_encoder(&config);
}

static size_t stream_size(void)
{
    uint64_t size;
    pt_enc_get_offset(encoder, &size);
    return size;
}

static void put(struct pt_packet packet)
{
    assert_true(pt_enc_next(encoder, &packet) > 0);
}

static void put_ip(enum pt_ip_compression compression, uint64_t ip)
{
    put((struct pt_packet){ppt_fup, .payload.ip = {compression, ip}});
}

static void put_header(void)
{
    put((struct pt_packet){.type = ppt_psb});
    put((struct pt_packet){ppt_cbr, .payload.cbr = {30}});
    put((struct pt_packet){.type = ppt_psbend});
}

static void put_write(uint64_t value, enum pt_ip_compression compression, uint64_t ip)
{
    put((struct pt_packet){ppt_ptw, .payload.ptw = {.payload = value, .plc = 1, .ip = 1}});
    put_ip(compression, ip);
}

/* In pieces of random sizes up to `largest`. */
static void decode(const uint8_t *bytes, size_t size, size_t largest)
{
    static struct mt_ptw_decoder decoder;
    uint64_t random = size;
    memset(&decoded, 0, sizeof decoded);
    assert_true(mt_ptw_init(&decoder));
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = 1 + mt_random(&random) % largest;
        piece = MT_MIN(piece, size - done);
        memcpy(mt_ptw_room(&decoder, piece), bytes + done, piece);
        struct mt_ptwrite write;
        for (enum mt_ptw_result result; (result = mt_ptw_next(&decoder, &write)) != MT_PTW_EMPTY;)
            if (result == MT_PTW_GAP)
                decoded.gaps++;
            else if (decoded.count < MOST_WRITES)
                decoded.writes[decoded.count++] = write;
    }
    decoded.packets = decoder.packet_count;
    mt_ptw_free(&decoder);
}

static void decode_stream(size_t largest)
{
    decode(stream, stream_size(), largest);
    pt_free_encoder(encoder);
}

TEST(writes_survive_any_split_and_every_compression)
{
    static struct mt_ptwrite writes[MOST_WRITES];
    for (size_t largest = 1; largest <= MT_PTW_PIECE; largest *= 4) {
        uint64_t random = largest, ip = 0;
        begin_stream();
        for (size_t i = 0; i < MOST_WRITES; i++) {
            unsigned kind = i % 100 ? mt_random(&random) % 3 : 2, bits = 16 * (kind + 1);
            if (i % 100 == 0)
                put_header();
            ip = ip >> bits << bits | mt_random(&random) >> (64 - MT_MIN(bits, 47));
            writes[i] = (struct mt_ptwrite){ip, mt_random(&random)};
            put_write(writes[i].value, pt_ipc_update_16 + kind, ip);
            if (i % 7 == 0)
                put((struct pt_packet){.type = ppt_pad});
        }
        decode_stream(largest);
        assert_int_equal(decoded.gaps, 0);
        assert_int_equal(decoded.count, MOST_WRITES);
        assert_memory_equal(decoded.writes, writes, sizeof writes);
    }
}

TEST(an_overflow_is_a_gap_and_its_address_is_no_write)
{
    begin_stream();
    put_header();
    put((struct pt_packet){ppt_ptw, .payload.ptw = {.payload = 1, .plc = 1, .ip = 1}});
    put((struct pt_packet){.type = ppt_ovf});
    put_ip(pt_ipc_sext_48, 0x7f0000401000);
    put_write(2, pt_ipc_update_16, 0x1008);
    decode_stream(5);
    assert_int_equal(decoded.gaps, 1);
    assert_int_equal(decoded.count, 1);
    assert_memory_equal(decoded.writes, (&(struct mt_ptwrite){0x7f0000401008, 2}), 16);
}

TEST(decoding_resumes_at_the_boundary_after_damage)
{
    begin_stream();
    put_header();
    put_write(1, pt_ipc_sext_48, 0x1000);
    size_t damaged = stream_size();
    put_write(2, pt_ipc_update_16, 0x2000);
    put_write(3, pt_ipc_update_16, 0x3000);
    put_header();
    put_write(4, pt_ipc_sext_48, 0x4000);
    stream[damaged + 1] = 0xff;
    decode_stream(7);
    assert_true(decoded.gaps > 0);
    assert_int_equal(decoded.count, 2);
    assert_int_equal(decoded.writes[1].value, 4);
}

TEST(real_traces_decode_whole)
{
    struct recording file = open_recording("dynamorio/pt.bin");
    decode(file.bytes, file.size, 100);
    assert_int_equal(decoded.packets, 1141);
    assert_int_equal(decoded.gaps + decoded.count, 0);

    enum { AUXTRACE_BYTES = 48 };
    uint64_t packets = 0;
    file = open_recording("quipper/perf.data.intel_pt-4.14");
    for (size_t at = 0; (at = next_perf_record(&file, at, PERF_AUXTRACE));) {
        decode(file.bytes + at + AUXTRACE_BYTES, word_at(&file, at + 8), MT_PTW_PIECE);
        assert_int_equal(decoded.gaps + decoded.count, 0);
        packets += decoded.packets;
    }
    assert_int_equal(packets, 105109);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_survive_any_split_and_every_compression),
        cmocka_unit_test(an_overflow_is_a_gap_and_its_address_is_no_write),
        cmocka_unit_test(decoding_resumes_at_the_boundary_after_damage),
        cmocka_unit_test(real_traces_decode_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
    puts("ok 1 # skip built without libipt");
}
#endif
