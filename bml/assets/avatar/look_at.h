/* A VRM's lookAt: how far its eyes may turn, by their bones or by its look expressions. */
#ifndef GESTUS_ASSETS_AVATAR_LOOK_AT_H
#define GESTUS_ASSETS_AVATAR_LOOK_AT_H

#include "bml/base/base.h"
#include "bml/rig/rig.h"

typedef enum { LOOK_BY_BONE, LOOK_BY_EXPRESSION } LookType;

/* Inner is towards the nose. Expressions move both eyes at once, and use the outer range for both sides. */
typedef enum { LOOK_INNER, LOOK_OUTER, LOOK_DOWN, LOOK_UP, LOOK_WAY_COUNT } LookWay;

typedef struct {
    bool exists;
    LookType type;
    /* The degrees of a frame's eye at which the end is reached; and the degrees or the weight there. */
    float ranges[LOOK_WAY_COUNT][2];
} LookAt;

/* From the VRM extension of a file, of either version. What is missing or senseless has the usual value. */
LookAt look_at_of_vrm(const cJSON *vrm);

/* The member "lookAt" of a description, which may have no value. */
cJSON *look_at_write(const LookAt *look);
bool look_at_read(const JsonAt *at, LookAt *look);

/* Holds the eyes of a frame to the ranges, or straightens them if expressions show the gaze. */
void look_at_limit_bones(const LookAt *look, Pose *pose);

enum { LOOK_EXPRESSION_COUNT = 4 };
extern const char *const LOOK_EXPRESSIONS[LOOK_EXPRESSION_COUNT];

/* From the eyes of a frame, before they are limited. All are 0 if bones show the gaze; they may pass 1. */
void look_at_weigh_expressions(const LookAt *look, const Pose *pose, float weights[LOOK_EXPRESSION_COUNT]);

#endif
