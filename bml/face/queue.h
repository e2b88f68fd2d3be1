/* Private: every act of one face, and what they come to together.
 *
 * Acts lie in layers: shifts, then repeaters, then emotes and expressions; within a layer the latest to begin is on
 * top. A claim takes its shape over from what lies below as it rises, and gives it back as it falls. */
#ifndef GESTUS_FACE_QUEUE_H
#define GESTUS_FACE_QUEUE_H

#include "bml/face/act.h"

typedef LIST(FaceAct *) Acts;

/* Zeroed is empty. */
typedef struct {
    Acts all;
    Acts waiting;   /* played, and yet to begin */
    Acts stack;     /* lowest first; has room for all that wait */
    FaceAct *spent; /* to be freed outside a step */
    size_t unjudged;
    double act_time, now; /* of the last step */
} Queue;

/* What the acts want in one step. */
typedef struct {
    float weights[SHAPE_SLOTS];
    float taken[SHAPE_SLOTS];         /* how much of each shape is hidden from the layers under the queue */
    float region_taken[REGION_COUNT]; /* and the same for whole parts of the face */
    uint64_t turned;                  /* a bit for each joint whose turn is set */
    vec3 turns[JOINT_COUNT];
} Blend;

/* Takes the act, which may be NULL, and returns it. */
FaceAct *face_queue_adopt(Queue *queue, FaceAct *act);
void face_queue_play(Queue *queue, FaceAct *act, const double *times);
void face_queue_release(Queue *queue, FaceAct *act);
void face_queue_dismiss_lasting(Queue *queue);

/* Starts the config's repeaters. One that is unchanged keeps its rhythm, and the others ease out. */
void face_queue_set_repeaters(Queue *queue, const FaceConfig *config);
void face_queue_step(Queue *queue, const FaceMoment *moment, int shape_count, Blend *blend);
void face_queue_free(Queue *queue);

#endif
