/* An output reads its character's messages as any client does, so a scene thread knows nothing of it. */
#include "server/vmc/parts.h"

#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    VmcTarget target;
    Osc osc;
    LiveScene *live;
    Mailbox *mailbox;
    VmcRig rig;
    VmcShapes shapes;
    bool has_complained;
} Output;

struct Vmc {
    Output *outputs;
    size_t count;
    Envelopes envelopes;
};

static bool share_a_receiver(const Osc *a, const Osc *b)
{
    return a->address_length == b->address_length && memcmp(&a->address, &b->address, a->address_length) == 0;
}

static void open_output(Vmc *vmc, const VmcTarget *target, Problem *problem)
{
    Output *output = &vmc->outputs[vmc->count++];
    output->target = *target;
    osc_open(&output->osc, target->host, target->port, problem);
    for (const Output *other = vmc->outputs; other < output; other++)
        if (share_a_receiver(&other->osc, &output->osc))
            problem_set(problem, 0, "VMC goes twice to port %d of %s; each character needs a port of its own",
                        target->port, target->host);
}

Vmc *vmc_open(const Settings *settings, const char *address, Problem *problem)
{
    Vmc *vmc = memory_zeroed(1, sizeof *vmc);
    vmc->outputs = memory_zeroed(settings->vmc_targets.count + 1, sizeof *vmc->outputs);
    for (size_t i = 0; i < settings->vmc_targets.count && !problem->found; i++)
        open_output(vmc, &settings->vmc_targets.items[i], problem);
    VmcTarget given;
    if (address != NULL && !problem->found && vmc_target_at(address, &given, problem))
        open_output(vmc, &given, problem);
    if (!problem->found)
        return vmc;
    vmc_close(vmc);
    return NULL;
}

bool vmc_start(Vmc *vmc, Runtime *runtime, Problem *problem)
{
    for (size_t i = 0; i < vmc->count; i++) {
        Output *output = &vmc->outputs[i];
        output->live = live_scene_enter(runtime, output->target.scene, problem);
        if (output->live == NULL)
            return false;
        live_scene_keep(output->live);
        Subscription subscription = {.frames = FRAMES_JSON,
                                     .face = output->target.face == VMC_FACE_ARKIT ? FACE_SET_ARKIT : FACE_SET_VRM,
                                     .fps = output->target.fps};
        snprintf(subscription.character, sizeof subscription.character, "%s", output->target.character);
        output->mailbox = mailbox_open(runtime, NULL, false);
        live_scene_watch(output->live, output->mailbox, &subscription);
    }
    return true;
}

/* Receivers put the eyes where they are told, so a VRM's lookAt is applied here. */
static void limit_eyes(const LookAt *look, Pose *pose, cJSON *weights)
{
    if (!look->exists)
        return;
    float looks[LOOK_EXPRESSION_COUNT];
    look_at_weigh_expressions(look, pose, looks);
    look_at_limit_bones(look, pose);
    for (int i = 0; i < LOOK_EXPRESSION_COUNT; i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(weights, LOOK_EXPRESSIONS[i]);
        cJSON_AddNumberToObject(weights, LOOK_EXPRESSIONS[i], fminf(looks[i], 1));
    }
}

static void send_frame(Output *output, cJSON *frame)
{
    Problem ours = {0};
    JsonAt root = json_root(frame, &ours), rotations = json_child(&root, "rotations");
    Pose pose = {0};
    float time = 0;
    json_float(&root, "time", 0, FLT_MAX, &time);
    json_floats(&root, "root", 3, -FLT_MAX, FLT_MAX, pose.root);
    JsonAt rotation = json_first(&rotations);
    for (int joint = 0; joint < JOINT_COUNT && rotation.value != NULL; joint++, json_advance(&rotation))
        json_floats(&rotation, NULL, 4, -FLT_MAX, FLT_MAX, pose.rotations[joint]);
    cJSON *weights = cJSON_GetObjectItemCaseSensitive(frame, "weights");
    limit_eyes(&output->rig.look_at, &pose, weights);

    osc_add_integer(&output->osc, "/VMC/Ext/OK", 1);
    osc_add_floats(&output->osc, "/VMC/Ext/T", NULL, &time, 1);
    vmc_send_bones(&output->osc, &output->rig, &pose);
    vmc_send_shapes(&output->osc, &output->shapes, weights);
}

static void send_farewell(Output *output)
{
    vmc_send_shapes(&output->osc, &output->shapes, NULL);
    osc_add_integer(&output->osc, "/VMC/Ext/OK", 0);
}

static bool has_type(Packet *packet, const char *type)
{
    char opening[32];
    size_t length = (size_t)snprintf(opening, sizeof opening, "{\"type\":\"%s\"", type);
    return packet->length >= length && memcmp(packet_bytes(packet), opening, length) == 0;
}

/* Feedback can be large, so it is not even parsed. */
static void follow(Output *output, const Envelope *envelope)
{
    Packet *packet = envelope->packet;
    if (packet == NULL)
        return;
    if (has_type(packet, "removed"))
        send_farewell(output);
    if (envelope->kind != ENVELOPE_FRAME && !has_type(packet, "character"))
        return;
    cJSON *message = cJSON_ParseWithLength((const char *)packet_bytes(packet), packet->length);
    if (envelope->kind == ENVELOPE_FRAME) {
        send_frame(output, message);
    } else {
        vmc_rig_describe(&output->rig, message, output->target.normalised);
        vmc_shapes_describe(&output->shapes, &output->osc, output->target.face, json_member(message, "shapes"));
    }
    cJSON_Delete(message);
}

static void complain_once(Output *output)
{
    bool overflowed = mailbox_has_overflowed(output->mailbox);
    if (output->has_complained || (output->osc.error == 0 && !overflowed))
        return;
    complain("VMC for port %d of %s: %s", output->target.port, output->target.host,
             overflowed ? "one tick's feedback passed server.limits.feedbackBytes" : strerror(output->osc.error));
    output->has_complained = true;
}

void vmc_send_mail(Vmc *vmc)
{
    for (size_t i = 0; i < vmc->count && vmc->outputs[i].mailbox != NULL; i++) {
        Output *output = &vmc->outputs[i];
        mailbox_collect(output->mailbox, &vmc->envelopes);
        for (size_t envelope = 0; envelope < vmc->envelopes.count; envelope++)
            follow(output, &vmc->envelopes.items[envelope]);
        envelopes_clear(&vmc->envelopes);
        osc_flush(&output->osc);
        complain_once(output);
    }
}

void vmc_stop(Vmc *vmc)
{
    for (size_t i = 0; i < vmc->count && vmc->outputs[i].mailbox != NULL; i++) {
        Output *output = &vmc->outputs[i];
        send_farewell(output);
        osc_flush(&output->osc);
        mailbox_abandon(output->mailbox);
        output->mailbox = NULL;
        live_scene_leave(output->live);
    }
}

void vmc_close(Vmc *vmc)
{
    if (vmc == NULL)
        return;
    for (size_t i = 0; i < vmc->count; i++) {
        osc_close(&vmc->outputs[i].osc);
        vmc_shapes_free(&vmc->outputs[i].shapes);
    }
    free(vmc->outputs);
    free(vmc->envelopes.items);
    free(vmc);
}
