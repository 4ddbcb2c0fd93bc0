/*
 * hilbert.c
 *	  Position along a Hilbert curve.
 *
 * Each round takes one bit from every coordinate, which picks a corner of the
 * current cube.  The curve visits the corners in Gray code order, after a
 * reflection ("entry") and a rotation that the earlier rounds have built up.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "key/hilbert.h"

static inline uint32
rotate_right(uint32 bits, int by, int width)
{
	return (bits >> by | bits << (width - by)) & ((1U << width) - 1);
}

int64
zm_hilbert_index(const uint32 *point, int naxes)
{
	int64 index = 0;
	uint32 entry = 0;
	int rotation = 1;

	Assert(naxes >= 2 && naxes <= ZM_HILBERT_MAX_AXES);
	for (int bit = ZM_HILBERT_BITS - 1; bit >= 0; bit--)
	{
		uint32 corner = 0;
		uint32 step;
		uint32 even;

		for (int axis = 0; axis < naxes; axis++)
			corner |= (point[axis] >> bit & 1) << axis;

		step = rotate_right(corner ^ entry, rotation, naxes);
		step ^= step >> 1;
		step ^= step >> 2;
		index = index << naxes | step;

		if (step > 0)
		{
			even = (step - 1) & ~1U;
			entry ^= rotate_right(even ^ even >> 1, naxes - rotation, naxes);
			rotation += pg_rightmost_one_pos32(~((step - 1) | 1));
		}
		rotation = (rotation + 1) % naxes;
	}
	return index;
}
