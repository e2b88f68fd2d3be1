/* The corners of an analysis that need a file written by hand. tests/e2e/avatars.test.js has whole avatars. */
#include "bml/assets/avatar/avatar.h"
#include "tests/unit/check.h"

/* A bust with one triangle for a face. Its first morph moves the corner on its left, its second that on its right, and
 * its third cannot be read. */
static const char BUST[] =
    "{'asset':{'version':'2.0'},'nodes':[{'name':'%s','translation':[0,1,0],'children':[1,2,5]},"
    "{'translation':[0,0.55,0],'mesh':0},"
    "{'translation':[0.2,0.4,0],'children':[3]},{'translation':[0.3,0,0],'children':[4]},{'translation':[0.2,0,0]},"
    "{'translation':[-0.2,0.4,0],'children':[6]},{'translation':[-0.3,0,0],'children':[7]},{'translation':[-0.2,0,0]}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':1},{'POSITION':2},{'POSITION':3}]}]}]"
    ","
    "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3},"
    "{'bufferView':0,'byteOffset':36,'componentType':5126,'type':'VEC3','count':3},"
    "{'bufferView':0,'byteOffset':72,'componentType':5126,'type':'VEC3','count':3},"
    "{'bufferView':0,'byteOffset':108,'componentType':5126,'type':'VEC3','count':3}],"
    "'bufferViews':[{'buffer':0,'byteLength':108%s}],'buffers':[{}],"
    "'extensions':{'VRMC_vrm':{'humanoid':{'humanBones':{'hips':{'node':0},'head':{'node':1},"
    "'leftUpperArm':{'node':2},'leftLowerArm':{'node':3},'leftHand':{'node':4},"
    "'rightUpperArm':{'node':5},'rightLowerArm':{'node':6},'rightHand':{'node':7}}},"
    "'expressions':{'custom':{'EyeBlinkLeft':{'morphTargetBinds':[{'node':1,'index':%d}]},"
    "'EyeBlinkRight':{'morphTargetBinds':[{'node':1,'index':0}]}}}}}}";

static const float NUMBERS[3][3][3] = {
    {{0.05F, 0.1F, 0.1F}, {-0.05F, 0.1F, 0.1F}, {0, 0.2F, 0}}, {{0, 0.01F}}, {{0}, {0, 0.01F}}};

typedef struct {
    const char *hips_name, *more_members;
    int left_blink; /* its morph */
} Variant;

static void put_word(Text *out, size_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        text_append(out, &(uint8_t){(uint8_t)(value >> shift)}, 1);
}

static cJSON *describe(Variant variant, Problem *problem)
{
    Text json = {0}, glb = {0};
    text_printf(&json, BUST, variant.hips_name, variant.more_members, variant.left_blink);
    for (char *c = json.bytes; *c != '\0'; c++)
        *c = *c == '\'' ? '"' : *c;
    text_put(&glb, "glTF");
    put_word(&glb, 2);
    put_word(&glb, 28 + json.length + sizeof NUMBERS);
    put_word(&glb, json.length);
    text_printf(&glb, "JSON%s", json.bytes);
    put_word(&glb, sizeof NUMBERS);
    text_append(&glb, "BIN", 4);
    text_append(&glb, NUMBERS, sizeof NUMBERS);

    char id[AVATAR_ID_LENGTH + 1] = {0};
    JsonAt map = json_root(NULL, problem);
    cJSON *description = avatar_describe(
        &(AvatarSource){{glb.bytes, glb.length}, memset(id, 'a', AVATAR_ID_LENGTH), "bust", &map, NULL});
    text_free(&json);
    text_free(&glb);
    return description;
}

static void assert_left_blink_is(Variant variant, const char *expression)
{
    Problem problem = {0};
    cJSON *description = describe(variant, &problem);
    assert_that(description != NULL, "%s", problem.message);
    const cJSON *binds = cJSON_GetObjectItem(cJSON_GetObjectItem(description, "shapes"), "eyeBlinkLeft");
    assert_contains(cJSON_GetStringValue(cJSON_GetObjectItem(cJSON_GetArrayItem(binds, 0), "expression")), expression);
    cJSON_Delete(description);
}

TEST(custom_expressions_that_are_named_as_in_a_mirror_are_swapped)
{
    assert_left_blink_is((Variant){"hips", "", 1}, "EyeBlinkRight");
}

TEST(a_morph_that_is_absent_or_cannot_be_read_only_goes_unmeasured)
{
    const int morphs[] = {2, 3, INT32_MIN, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(morphs); i++)
        assert_left_blink_is((Variant){"hips", "", morphs[i]}, "EyeBlinkLeft");
}

TEST(a_long_name_is_cut_between_letters)
{
    Text name = {0};
    for (int i = 0; i < 1000; i++)
        text_put(&name, "é");
    cJSON *description = describe((Variant){name.bytes, "", 1}, &(Problem){0});
    const cJSON *hips = cJSON_GetObjectItem(cJSON_GetObjectItem(description, "bones"), "hips");
    name.bytes[254] = '\0';
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(hips, "name")), name.bytes);
    cJSON_Delete(description);
    text_free(&name);
}

TEST(only_an_object_of_gltfs_own_has_a_limit_on_its_members)
{
    Text members = {0}, extras = {0};
    for (int i = 0; i < 127; i++)
        text_printf(&members, ",'k%d':0", i);
    text_printf(&extras, ",'extras':{'a':0,'b':0%s},'extensions':{'X':{'a':0,'b':0%s}}", members.bytes, members.bytes);
    assert_left_blink_is((Variant){"hips", extras.bytes, 1}, "EyeBlinkRight");
    Problem problem = {0};
    assert_null(describe((Variant){"hips", members.bytes, 1}, &problem));
    assert_string_equal(problem.message, "bufferViews[0]: an object is past the limit of 128 members");
    text_free(&members);
    text_free(&extras);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(custom_expressions_that_are_named_as_in_a_mirror_are_swapped),
        cmocka_unit_test(a_morph_that_is_absent_or_cannot_be_read_only_goes_unmeasured),
        cmocka_unit_test(a_long_name_is_cut_between_letters),
        cmocka_unit_test(only_an_object_of_gltfs_own_has_a_limit_on_its_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
