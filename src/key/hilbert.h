/*
 * hilbert.h
 *	  Position along a Hilbert curve.
 */
#ifndef ZM_HILBERT_H
#define ZM_HILBERT_H

#define ZM_HILBERT_MAX_AXES 4
#define ZM_HILBERT_BITS 14 /* per coordinate */

extern int64 zm_hilbert_index(const uint32 *point, int naxes);

#endif
