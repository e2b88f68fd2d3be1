/* A short way between two points of the floor that keeps clear of every obstacle. */
#ifndef GESTUS_BODY_NAVIGATION_SEARCH_H
#define GESTUS_BODY_NAVIGATION_SEARCH_H

#include "bml/body/navigation/obstacles.h"

/* Writes the corners between the two, and returns how many; -1 if there is no way, or it has more than `room`. */
int search_corners(const Obstacles *obstacles, vec2s from, vec2s to, float clearance, vec2s *corners, int room);

#endif
