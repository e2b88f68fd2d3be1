/* The frames of characters at work, read back as docs/protocol.md says. */
#include "tests/unit/scene/sim.h"

enum { HEADER_BYTES = 12, MOST_BYTES = 400 };

typedef struct {
    char name[UINT8_MAX + 1];
    WireFrame frame;
} Decoded;

static bool has_bit(const uint8_t *mask, int bit)
{
    return (mask[bit / 8] >> bit % 8 & 1) != 0;
}

static void unpack_rotation(const uint8_t *bytes, float *rotation)
{
    uint64_t packed = 0;
    for (int i = 0; i < 5; i++)
        packed |= (uint64_t)bytes[i] << 8 * i;
    int largest = (int)(packed & 3);
    double left = 1;
    for (int i = 0, shift = 2; i < 4; i++) {
        if (i == largest)
            continue;
        rotation[i] = (float)(((double)(packed >> shift & 4095) - 2047) / 2047 / sqrt(2));
        left -= rotation[i] * rotation[i];
        shift += 12;
    }
    rotation[largest] = (float)sqrt(left);
}

/* It is given nothing but the bytes. Returns where they end. */
static const uint8_t *decode(const uint8_t *at, Decoded *decoded)
{
    *decoded = (Decoded){0};
    WireFrame *frame = &decoded->frame;
    memcpy(decoded->name, at + 1, *at);
    at += 1 + *at;
    memcpy(frame->pose.root, at, sizeof frame->pose.root);
    const uint8_t *mask = at + sizeof frame->pose.root;
    at = mask + 7;
    glm_quat_identity_array(frame->pose.rotations, JOINT_COUNT);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        if (has_bit(mask, joint)) {
            unpack_rotation(at, frame->pose.rotations[joint]);
            at += 5;
        }
    }
    frame->shape_count = *at;
    mask = at + 1;
    at = mask + (frame->shape_count + 7) / 8;
    for (int shape = 0; shape < frame->shape_count; shape++)
        frame->weights[shape] = has_bit(mask, shape) ? (float)*at++ / 255 : -1;
    return at;
}

static double degrees_between(const float *a, const float *b)
{
    double dot = 0, a_squared = 0, b_squared = 0;
    for (int i = 0; i < 4; i++) {
        dot += (double)a[i] * b[i];
        a_squared += (double)a[i] * a[i];
        b_squared += (double)b[i] * b[i];
    }
    return 2 * acos(fmin(fabs(dot) / sqrt(a_squared * b_squared), 1)) * 180 / M_PI;
}

static void assert_same_frame(const WireFrame *decoded, const WireFrame *real)
{
    assert_memory_equal(decoded->pose.root, real->pose.root, sizeof real->pose.root);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        assert_near(degrees_between(decoded->pose.rotations[joint], real->pose.rotations[joint]), 0, 0.1);
    assert_int_equal(decoded->shape_count, real->shape_count);
    for (int shape = 0; shape < real->shape_count; shape++)
        assert_near(decoded->weights[shape], real->weights[shape] > 0 ? real->weights[shape] : -1, 0.501 / 255);
}

static const uint8_t *assert_frame_of(const uint8_t *at, const CharacterView *character, FaceSet set)
{
    Decoded decoded;
    WireFrame real;
    at = decode(at, &decoded);
    wire_frame_capture(&real, character, set);
    assert_string_equal(decoded.name, character->name);
    assert_same_frame(&decoded.frame, &real);
    return at;
}

TEST(a_frame_of_a_speaking_gesturing_character_is_small_and_true_and_decodes_alone)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "<bml id='b'><speech id='s'><text>one two three four five six seven eight nine ten</text></speech>"
                  "<gesture lexeme='WAVE' start='0'/><gesture lexeme='LARGE' mode='BOTH_HANDS' start='2'/>"
                  "<gaze target='-3,1,-1' start='0' end='4'/><emote name='surprise' start='0' end='5'/></bml>");
    WireBatch batch = {0};
    int speaking = 0;
    for (int tick = 0; tick < 6 * TICKS_PER_SECOND; tick++) {
        sim_step(sim);
        const CharacterView *character = scene_character(sim->scene, 0);
        speaking += character->speaking;
        for (FaceSet set = 0; set < FACE_SET_COUNT; set++) {
            wire_batch_begin(&batch, set, false, 0);
            wire_batch_add(&batch, character);
            assert_int_equal(batch.count, 1);
            assert_in_range(batch.bytes.length, 250, MOST_BYTES);
            const uint8_t *bytes = (const uint8_t *)batch.bytes.bytes;
            assert_ptr_equal(assert_frame_of(bytes + HEADER_BYTES, character, set), bytes + batch.bytes.length);
        }
    }
    assert_no_warning(sim);
    assert_in_range(speaking, 290, 330);
    text_free(&batch.bytes);
    sim_destroy(sim);
}

TEST(no_pose_or_face_can_take_a_message_past_400_bytes)
{
    WireFrame frame = {.shape_count = ARKIT_SHAPE_COUNT + VISEME_COUNT};
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        glm_quat(frame.pose.rotations[joint], 1, 0, 1, 0);
    for (int shape = 0; shape < frame.shape_count; shape++)
        frame.weights[shape] = 1;
    Text out = {0};
    wire_batch_header(&out, 1, 0);
    wire_frame_binary(&out, &frame, "sixteen-byte-id!");
    assert_int_equal(out.length, MOST_BYTES);
    text_free(&out);
}

TEST(any_number_of_shapes_and_any_mix_of_still_joints_survives)
{
    Random random = {3};
    Text out = {0};
    for (int count = 0; count <= MOST_SHAPES; count++) {
        WireFrame frame = {.shape_count = count};
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            glm_quat(frame.pose.rotations[joint], fmaxf(random_range(&random, -3, 6), 0), random_range(&random, -1, 1),
                     random_range(&random, -1, 1), random_range(&random, -1, 1));
        for (int shape = 0; shape < MOST_SHAPES; shape++)
            frame.weights[shape] = fmaxf(random_range(&random, -1, 1), 0);
        text_clear(&out);
        wire_frame_binary(&out, &frame, "a");
        Decoded decoded;
        assert_ptr_equal(decode((const uint8_t *)out.bytes, &decoded), out.bytes + out.length);
        assert_same_frame(&decoded.frame, &frame);
    }
    text_free(&out);
}

static void add_to_batch(void *batch, const CharacterView *character)
{
    wire_batch_add(batch, character);
}

TEST(a_batch_that_is_read_during_a_step_counts_and_holds_all_who_are_not_frozen)
{
    enum { CAST = 450, AWAKE = CAST * 2 / 3 };
    Sim *sim = sim_create("{'freeze':{'blend':0}}");
    Text text = {0};
    for (int i = 0; i < CAST; i++) {
        text_clear(&text);
        text_printf(&text, "{'type':'%s','character':'c%d'}", i % 3 == 0 ? "freeze" : "create", i);
        sim_send(sim, text.bytes);
    }
    sim_run_until(sim, 3 * TICK_TIME);
    WireBatch batch = {0};
    wire_batch_begin(&batch, FACE_SET_ARKIT, false, 0);
    wire_batch_add(&batch, scene_character(sim->scene, 0));
    assert_int_equal(batch.count, 0);
    assert_int_equal(batch.bytes.length, 0);
    scene_step_reading(sim->scene, add_to_batch, &batch);
    assert_int_equal(batch.count, AWAKE);
    const uint8_t *bytes = (const uint8_t *)batch.bytes.bytes, *at = bytes + HEADER_BYTES;
    assert_int_equal(bytes[2] | bytes[3] << 8, AWAKE);
    for (size_t i = 0; i < CAST; i++)
        at = i % 3 == 0 ? at : assert_frame_of(at, scene_character(sim->scene, i), FACE_SET_ARKIT);
    assert_ptr_equal(at, bytes + batch.bytes.length);
    text_free(&batch.bytes);
    text_free(&text);
    sim_destroy(sim);
}

static bool look_the_same(const Sim *a, const Sim *b)
{
    WireFrame frames[2];
    wire_frame_capture(&frames[0], scene_character(a->scene, 0), FACE_SET_ARKIT);
    wire_frame_capture(&frames[1], scene_character(b->scene, 0), FACE_SET_ARKIT);
    bool same = true;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        same &= glm_vec4_eqv(frames[0].pose.rotations[joint], frames[1].pose.rotations[joint]);
    for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
        same &= frames[0].weights[shape] == frames[1].weights[shape];
    return same;
}

TEST(a_block_without_speech_shows_within_two_ticks)
{
    static const char *const BEHAVIORS[] = {"gesture lexeme='WAVE'", "head lexeme='NOD'", "emote name='smile'",
                                            "gaze target='2,1,2'", "posture><stance type='SITTING'/></posture"};
    for (size_t i = 0; i < COUNT_OF(BEHAVIORS); i++) {
        Sim *shows[] = {sim_create(NULL), sim_create(NULL)};
        for (int twin = 0; twin < 2; twin++) {
            sim_send(shows[twin], "{'type':'create'}");
            sim_run_until(shows[twin], 5);
        }
        assert_true(look_the_same(shows[0], shows[1]));
        double sent = (double)scene_next_tick(shows[0]->scene) * TICK_TIME;
        Text bml = {0};
        text_printf(&bml, "<bml id='b'><%s%s></bml>", BEHAVIORS[i], strchr(BEHAVIORS[i], '>') == NULL ? "/" : "");
        sim_send(shows[0], bml.bytes);
        for (int tick = 0; tick < 2; tick++) {
            sim_step(shows[0]);
            sim_step(shows[1]);
        }
        assert_no_warning(shows[0]);
        assert_near(sim_time(shows[0], "b:start"), sent, EXACT);
        assert_that(!look_the_same(shows[0], shows[1]), "%s has yet to show", bml.bytes);
        text_free(&bml);
        sim_destroy(shows[0]);
        sim_destroy(shows[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_of_a_speaking_gesturing_character_is_small_and_true_and_decodes_alone),
        cmocka_unit_test(no_pose_or_face_can_take_a_message_past_400_bytes),
        cmocka_unit_test(any_number_of_shapes_and_any_mix_of_still_joints_survives),
        cmocka_unit_test(a_batch_that_is_read_during_a_step_counts_and_holds_all_who_are_not_frozen),
        cmocka_unit_test(a_block_without_speech_shows_within_two_ticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
