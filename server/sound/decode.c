/* Runs FFmpeg's demuxers and decoders on bytes in memory, which may be anyone's. */
#include "server/sound/sound.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libswresample/swresample.h>
#include <string.h>

/* No playlist or script is among these, and no video decoder. */
static const char DEMUXERS[] = "wav,w64,aiff,au,caf,flac,ogg,mp3,aac,mov,matroska,amr";
static const char CODECS[] =
    "flac,vorbis,opus,mp3,mp2,aac,alac,amr_nb,amr_wb,gsm_ms,adpcm_ms,adpcm_ima_wav,adpcm_ima_qt";

enum { BUFFER_BYTES = 1 << 16, MOST_ALLOCATED_BYTES = 256 << 20, MOST_STREAMS = 64, XING_HEADER_END = 42 };

/* A stated length may include the encoder's delay and padding, and be rounded. */
static const double PADDING_SAMPLES = 3000, ROUNDING_SECONDS = 0.05;

typedef struct {
    DecodedSound *sound;
    Piece piece;
    size_t read_at;
    AVIOContext *io;
    AVFormatContext *format;
    AVStream *stream;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame, *floats;
    SwrContext *converter;
    double start, last_time; /* seconds: of the piece in the sound, and of its last packet in the piece */
} Decoder;

static void note_damage(Decoder *decoder)
{
    sound_note_damage(decoder->sound, "it is damaged at %.1f s, and some of its sound is lost",
                      decoder->sound->seconds);
}

/* A demuxer that skips a bad page, or meets the end too soon, says so only in the log. */
static void hear_log(void *source, int level, const char *format, va_list values)
{
    (void)format, (void)values;
    if (level > AV_LOG_ERROR || source == NULL || *(const AVClass **)source != avformat_get_class())
        return;
    Decoder *decoder = ((AVFormatContext *)source)->opaque;
    if (decoder != NULL && decoder->codec != NULL)
        note_damage(decoder);
}

void decode_prepare(void)
{
    av_log_set_callback(hear_log);
    av_max_alloc(MOST_ALLOCATED_BYTES);
}

static int read_bytes(void *self, uint8_t *to, int most)
{
    Decoder *decoder = self;
    size_t count = FFMIN((size_t)most, decoder->piece.length - decoder->read_at);
    memcpy(to, decoder->piece.bytes + decoder->read_at, count);
    decoder->read_at += count;
    return count > 0 ? (int)count : AVERROR_EOF;
}

static int64_t seek_bytes(void *self, int64_t offset, int whence)
{
    Decoder *decoder = self;
    if (whence == AVSEEK_SIZE)
        return (int64_t)decoder->piece.length;
    if (whence != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    decoder->read_at = FFMIN((size_t)offset, decoder->piece.length);
    return offset;
}

static int open_nothing(AVFormatContext *format, AVIOContext **io, const char *url, int flags, AVDictionary **options)
{
    (void)format, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static void *needed(void *memory)
{
    if (memory == NULL)
        abort();
    return memory;
}

static bool open_container(Decoder *decoder)
{
    decoder->io = needed(
        avio_alloc_context(needed(av_malloc(BUFFER_BYTES)), BUFFER_BYTES, 0, decoder, read_bytes, NULL, seek_bytes));
    AVFormatContext *format = decoder->format = needed(avformat_alloc_context());
    format->pb = decoder->io;
    format->opaque = decoder;
    format->io_open = open_nothing;
    format->max_streams = MOST_STREAMS;
    format->format_whitelist = needed(av_strdup(DEMUXERS));
    format->protocol_whitelist = needed(av_strdup("none"));
    return avformat_open_input(&decoder->format, "", NULL, NULL) >= 0;
}

/* The first sound track, unless a later one is the only default. */
static AVStream *choose_stream(AVFormatContext *format)
{
    AVStream *chosen = NULL;
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *stream = format->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            (chosen == NULL || (stream->disposition & ~chosen->disposition & AV_DISPOSITION_DEFAULT) != 0))
            chosen = stream;
    }
    if (chosen != NULL)
        chosen->discard = AVDISCARD_DEFAULT;
    return chosen;
}

static bool open_codec(Decoder *decoder)
{
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    const char *name = avcodec_get_name(parameters->codec_id);
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (codec == NULL || !(av_strstart(name, "pcm_", NULL) || av_match_name(name, CODECS))) {
        sound_refuse(decoder->sound, "its codec (%s) is not supported; convert it to WAV or FLAC", name);
        return false;
    }
    decoder->codec = needed(avcodec_alloc_context3(codec));
    decoder->codec->pkt_timebase = decoder->stream->time_base;
    if (parameters->codec_id == AV_CODEC_ID_FLAC)
        decoder->codec->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    if (avcodec_parameters_to_context(decoder->codec, parameters) < 0 || avcodec_open2(decoder->codec, codec, NULL) < 0)
        sound_refuse(decoder->sound, "its %s header is damaged", name);
    return !decoder->sound->refused;
}

/* It changes only the samples' type. A frame of another rate or layout, as after a join, sets it up anew. */
static bool convert_to_floats(Decoder *decoder)
{
    AVFrame *frame = decoder->frame, *floats = decoder->floats;
    int channels = frame->ch_layout.nb_channels;
    av_channel_layout_uninit(&frame->ch_layout);
    av_channel_layout_default(&frame->ch_layout, channels);
    av_frame_unref(floats);
    floats->format = AV_SAMPLE_FMT_FLT;
    floats->sample_rate = frame->sample_rate;
    av_channel_layout_default(&floats->ch_layout, channels);
    if (swr_convert_frame(decoder->converter, floats, frame) >= 0)
        return true;
    swr_close(decoder->converter);
    return swr_convert_frame(decoder->converter, floats, frame) >= 0;
}

static void take_frame(Decoder *decoder)
{
    int channels = decoder->frame->ch_layout.nb_channels, rate = decoder->frame->sample_rate;
    if (channels > MOST_SOUND_CHANNELS)
        sound_refuse(decoder->sound, "it has more than %d channels", MOST_SOUND_CHANNELS);
    else if (rate < LOWEST_SOUND_RATE || rate > HIGHEST_SOUND_RATE)
        sound_refuse(decoder->sound, "it has %d samples a second; expected %d to %d", rate, LOWEST_SOUND_RATE,
                     HIGHEST_SOUND_RATE);
    else if (!convert_to_floats(decoder))
        note_damage(decoder);
    else
        sound_append(decoder->sound, (const float *)decoder->floats->data[0], decoder->floats->nb_samples, channels,
                     rate);
}

/* NULL drains the decoder. */
static void decode_packet(Decoder *decoder, const AVPacket *packet)
{
    int status = avcodec_send_packet(decoder->codec, packet);
    while (status >= 0 && !decoder->sound->refused &&
           (status = avcodec_receive_frame(decoder->codec, decoder->frame)) >= 0)
        take_frame(decoder);
    if (status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF)
        note_damage(decoder);
}

/* In MP3 and AAC, the demuxer passes on padding, closing tags and a joined file's Xing header as if they were sound. */
static bool is_metadata(const Decoder *decoder, const AVPacket *packet)
{
    if (!av_match_name(decoder->format->iformat->name, "mp3,aac"))
        return false;
    const uint8_t *bytes = packet->data;
    size_t head = FFMIN((size_t)packet->size, XING_HEADER_END);
    bool is_padding = bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)packet->size - 1) == 0;
    return is_padding || tag_length(bytes, head) > 0 || memmem(bytes, head, "APETAGEX", 8) != NULL ||
           memmem(bytes, head, "\0\0Xing", 6) != NULL || memmem(bytes, head, "\0\0Info", 6) != NULL;
}

static void decode_packets(Decoder *decoder)
{
    AVPacket *packet = decoder->packet;
    int status = 0;
    for (; !decoder->sound->refused && (status = av_read_frame(decoder->format, packet)) >= 0;
         av_packet_unref(packet)) {
        if (packet->stream_index != decoder->stream->index || packet->size == 0 || is_metadata(decoder, packet))
            continue;
        if (packet->pts != AV_NOPTS_VALUE)
            decoder->last_time = ((double)packet->pts + (double)packet->duration) * av_q2d(decoder->stream->time_base);
        decode_packet(decoder, packet);
    }
    decode_packet(decoder, NULL);
    if (status < 0 && status != AVERROR_EOF)
        note_damage(decoder);
}

/* Matroska states only when the whole file ends, and a recording may have pauses with no packets. */
static void check_length(Decoder *decoder)
{
    const AVFormatContext *format = decoder->format;
    const AVStream *stream = decoder->stream;
    DecodedSound *sound = decoder->sound;
    double decoded = sound->seconds - decoder->start, stated = 0;
    if (av_match_name("matroska", format->iformat->name)) {
        stated = format->nb_streams == 1 && format->duration > 0 ? (double)format->duration / AV_TIME_BASE : 0;
        decoded = FFMAX(decoded, decoder->last_time);
    } else if (stream->duration > 0) {
        stated = (double)stream->duration * av_q2d(stream->time_base);
    }
    double slack = ROUNDING_SECONDS + PADDING_SAMPLES / FFMAX(decoder->codec->sample_rate, LOWEST_SOUND_RATE);
    if (decoder->piece.cut_short)
        sound_note_damage(sound, "it is cut short at %.1f s", sound->seconds);
    else if (decoded + slack < stated)
        sound_note_damage(sound, "it is cut short or damaged: it holds %.1f of its %.1f s", decoded, stated);
}

static void decode_piece(DecodedSound *sound, Piece piece)
{
    Decoder decoder = {.sound = sound,
                       .piece = piece,
                       .packet = needed(av_packet_alloc()),
                       .frame = needed(av_frame_alloc()),
                       .floats = needed(av_frame_alloc()),
                       .converter = needed(swr_alloc()),
                       .start = sound->seconds};
    if (!open_container(&decoder)) {
        if (sound->count > 0)
            note_damage(&decoder);
        else
            sound_refuse(sound, piece.has_signature
                                    ? "it is cut short, or its header is damaged"
                                    : "it is not a sound file, such as WAV, FLAC, Ogg, MP3, M4A or WebM");
    } else if ((decoder.stream = choose_stream(decoder.format)) != NULL && open_codec(&decoder)) {
        decode_packets(&decoder);
        check_length(&decoder);
    }
    avformat_close_input(&decoder.format);
    avcodec_free_context(&decoder.codec);
    swr_free(&decoder.converter);
    av_frame_free(&decoder.floats);
    av_frame_free(&decoder.frame);
    av_packet_free(&decoder.packet);
    av_freep(&decoder.io->buffer);
    avio_context_free(&decoder.io);
}

static bool is_only_tags(Piece piece)
{
    size_t at = 0;
    for (size_t tag; at < piece.length && (tag = tag_length(piece.bytes + at, piece.length - at)) > 0;)
        at += tag;
    return at == piece.length;
}

void decode_file(DecodedSound *sound, uint8_t *bytes, size_t length)
{
    for (size_t at = 0, count = 0; at < length && !sound->refused; count++) {
        Piece piece = piece_first(bytes + at, length - at);
        if (count == MOST_SOUND_PIECES)
            sound_refuse(sound, "it has more than %d pieces", MOST_SOUND_PIECES);
        else if (!is_only_tags(piece))
            decode_piece(sound, piece);
        at += piece.length_in_file;
    }
}
