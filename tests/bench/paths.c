/* What it costs to plan a path across a room, beside a breadth-first search of a grid of the same room. */
#include "bml/body/navigation/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROOMS = 500, FLOODED_ROOMS = 20 };
static const float CLEARANCE = 0.28F, CELL = 0.1F;

static double processor_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Tables, chairs and round things, with a corner of the room left free at either end. */
static void furnish(Obstacles *room, uint64_t seed, int count, float side)
{
    static const Obstacle FURNITURE[] = {{.half = {{0.6F, 0.4F}}}, {.half = {{0.22F, 0.22F}}}, {.rounding = 0.25F}};
    Random random = {seed};
    *room = (Obstacles){0};
    while (room->count < count) {
        Obstacle obstacle = FURNITURE[room->count % 3];
        obstacle.centre.x = random_range(&random, 0, side);
        obstacle.centre.y = random_range(&random, 0, side);
        obstacle.ahead = floor_ahead(random_range(&random, -3, 3));
        if (fabsf(obstacle.centre.x + obstacle.centre.y - side) < side - 2)
            obstacles_offer(room, obstacle);
    }
}

static bool flood(const Obstacles *room, float side)
{
    int cells = (int)(side / CELL) + 1, count = 1, next = 0, goal = cells * cells - 1;
    int *queue = memory_zeroed((size_t)goal + 1, sizeof *queue);
    bool *seen = memory_zeroed((size_t)goal + 1, sizeof *seen);
    for (seen[0] = true; next < count && queue[next] != goal; next++)
        for (int way = 0; way < 4; way++) {
            int x = queue[next] % cells + (way == 0) - (way == 1), y = queue[next] / cells + (way == 2) - (way == 3);
            if (x < 0 || y < 0 || x >= cells || y >= cells || seen[y * cells + x])
                continue;
            seen[y * cells + x] = true;
            if (obstacles_room_at(room, (vec2s){{CELL * (float)x, CELL * (float)y}}, CLEARANCE) >= CLEARANCE)
                queue[count++] = y * cells + x;
        }
    free(queue);
    free(seen);
    return next < count;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(int count, float side)
{
    static Obstacles room;
    static Path path;
    double times[ROOMS], flooding = 0;
    int found = 0;
    for (int i = 0; i < ROOMS; i++) {
        furnish(&room, (uint64_t)i + 1, count, side);
        Journey journey = {.target = {{side, side}}, .clearance = CLEARANCE};
        double start = processor_ms();
        found += path_plan(&path, &room, &journey, &(Agility){1, 1.7F, 1.1F});
        times[i] = processor_ms() - start;
        start = processor_ms();
        if (i < FLOODED_ROOMS)
            flood(&room, side);
        flooding += processor_ms() - start;
    }
    qsort(times, ROOMS, sizeof *times, compare_times);
    printf("| %d | %g m | %d | %.3f ms | %.3f ms | %.3f ms | %.2f ms |\n", count, side, found, times[ROOMS / 2],
           times[ROOMS * 99 / 100], times[ROOMS - 1], flooding / FLOODED_ROOMS);
}

int main(void)
{
    printf("\n| Props | Room | Ways found, of %d | Median | 99%% | Worst | Search of a 10 cm grid |\n", ROOMS);
    puts("| --- | --- | --- | --- | --- | --- | --- |");
    measure(10, 6);
    measure(100, 20);
    measure(100, 12);
    measure(MOST_OBSTACLES, 24);
    return 0;
}
