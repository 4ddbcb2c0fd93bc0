/*
 * key.h
 *	  From a value to its key.
 *
 * Most types become an int64 such that a < b implies key(a) <= key(b), and
 * equal values have equal keys.  A key is "exact" when no unequal value shares
 * it.  Strings stay strings, ordered as by memcmp().
 */
#ifndef ZM_KEY_H
#define ZM_KEY_H

#include "fmgr.h"
#include "port/pg_bitutils.h"

#include "key/decimal.h"
#include "key/type.h"

typedef struct ZmString
{
	const char *data;
	int length;
} ZmString;

/* One value, as the map sees it */
typedef struct ZmValue
{
	bool isnull;
	bool opaque; /* not NULL, but could be anything */
	int64 key;
	ZmString string;
} ZmValue;

extern void zm_keys_of(ZmEncoding encoding, const char **stored, int n,
					   int64 *keys);
extern ZmValue zm_value_of_datum(ZmEncoding encoding, Datum datum);
extern bool zm_encoding_is_varlena(ZmEncoding encoding);
extern bool zm_key_is_exact(ZmEncoding encoding, int64 key);
extern int64 zm_key_of_double(double value);
extern double zm_double_of_key(int64 key);
extern Datum zm_datum_of_key(ZmEncoding encoding, int64 key, bool round_up);

/* The key of a stored value whose encoding is INT16, INT32 or INT64 */
static pg_attribute_always_inline int64
zm_key_of_integer(ZmEncoding encoding, const char *stored)
{
	if (encoding == ZM_ENCODING_INT16)
		return *(const int16 *) stored;
	return encoding == ZM_ENCODING_INT32 ? *(const int32 *) stored :
										   *(const int64 *) stored;
}

#define ZM_SHORT_MAX_LENGTH (VARATT_SHORT_MAX - VARHDRSZ_SHORT)

/*
 * The payload's length, if a varlena is stored plain with a one-byte header as
 * most are, or else more than ZM_SHORT_MAX_LENGTH.  So one comparison can test
 * both form and length, where the macros of varatt.h take three.
 */
static inline uint32
zm_short_length(const char *stored)
{
	Assert(stored != NULL);
#ifdef WORDS_BIGENDIAN
	return (uint32) (uint8) *stored - 0x81;
#else
	return pg_rotate_right32((uint32) (uint8) *stored - 3, 1);
#endif
}

static inline bool
zm_is_short(const char *stored)
{
	return zm_short_length(stored) <= ZM_SHORT_MAX_LENGTH;
}

static inline bool
zm_is_toasted(const char *stored)
{
	return VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored);
}

/* A varlena's payload.  Detoasts into the current memory context. */
static pg_attribute_always_inline ZmString
zm_payload_of(const char *stored)
{
	if (likely(zm_is_short(stored)))
		return (ZmString){VARDATA_1B(stored), (int) zm_short_length(stored)};
	if (zm_is_toasted(stored))
		stored = (const char *) pg_detoast_datum_packed(
			(struct varlena *) unconstify(char *, stored));
	return (ZmString){VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored)};
}

static pg_attribute_always_inline ZmDecimal
zm_decimal_of(const char *stored)
{
	ZmString payload = zm_payload_of(stored);

	return zm_decimal_parse(payload.data, payload.length);
}

/* The bytes that decide comparisons of a string type's value */
static pg_attribute_always_inline ZmString
zm_string_of(ZmEncoding encoding, const char *stored)
{
	ZmString string;

	if (unlikely(encoding == ZM_ENCODING_NAME))
		return (ZmString){stored, (int) strlen(stored)};

	string = zm_payload_of(stored);
	if (encoding == ZM_ENCODING_BPCHAR)
	{
		while (string.length >= 8 &&
			   memcmp(string.data + string.length - 8, "        ", 8) == 0)
			string.length -= 8;
		while (string.length > 0 && string.data[string.length - 1] == ' ')
			string.length--;
	}
	return string;
}

static inline uint64
zm_load64(const char *data)
{
	uint64 word;

	memcpy(&word, data, sizeof(word));
	return word;
}

static inline uint32
zm_load32(const char *data)
{
	uint32 word;

	memcpy(&word, data, sizeof(word));
	return word;
}

/* A word that tells apart all strings of one length, for lengths up to 8 */
static pg_attribute_always_inline uint64
zm_string_tail(ZmString string)
{
	const char *end = string.data + string.length;

	if (string.length >= 8)
		return zm_load64(end - 8);
	if (string.length >= 4)
		return (uint64) zm_load32(string.data) << 32 | zm_load32(end - 4);
	if (string.length == 0)
		return 0;
	return (uint8) string.data[0] << 16 |
		   (uint8) string.data[string.length >> 1] << 8 | (uint8) end[-1];
}

static pg_attribute_always_inline bool
zm_string_equal(ZmString a, ZmString b)
{
	return a.length == b.length && zm_string_tail(a) == zm_string_tail(b) &&
		   (a.length <= 8 || memcmp(a.data, b.data, a.length - 8) == 0);
}

static inline int
zm_string_compare(ZmString a, ZmString b)
{
	int order = memcmp(a.data, b.data, Min(a.length, b.length));

	return order != 0 ? order : a.length - b.length;
}

/* A cheap hash of 64 - shift bits, for tables that are only in memory */
static inline uint64
zm_scatter(uint64 word, int shift)
{
	return word * UINT64CONST(0x9E3779B97F4A7C15) >> shift;
}

/*
 * These hashes are part of the page format, through string summaries.  They
 * are inlined because they run once per row; hash_bytes() costs several times
 * as much on short strings.
 */
static inline uint64
zm_hash_key(uint64 key)
{
	uint128 product = (uint128) (key ^ UINT64CONST(0x2D358DCCAA6C78A5)) *
					  UINT64CONST(0x9E3779B97F4A7C15);

	return ((uint64) product ^ (uint64) (product >> 64)) *
		   UINT64CONST(0xD6E8FEB86659FD93);
}

static pg_attribute_always_inline uint64
zm_hash_string(ZmString string)
{
	uint64 hash = (uint64) string.length * (UINT64CONST(1) << 56);

	for (int i = 0; i + 8 < string.length; i += 8)
		hash = zm_hash_key(hash ^ zm_load64(string.data + i));
	return zm_hash_key(hash ^ zm_string_tail(string));
}

#endif
