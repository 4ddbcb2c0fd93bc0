/*
 * type.h
 *	  The supported data types, and how each is turned into a key.
 */
#ifndef ZM_TYPE_H
#define ZM_TYPE_H

/* These numbers are stored in map pages. */
typedef enum ZmEncoding
{
	ZM_ENCODING_NONE = 0,

	/* A value becomes an int64 that keeps its order. */
	ZM_ENCODING_UINT8 = 1,
	ZM_ENCODING_INT16 = 2,
	ZM_ENCODING_INT32 = 3,
	ZM_ENCODING_INT64 = 4,
	ZM_ENCODING_UINT32 = 5,
	ZM_ENCODING_UINT64 = 6,
	ZM_ENCODING_FLOAT4 = 7,
	ZM_ENCODING_FLOAT8 = 8,
	ZM_ENCODING_NUMERIC = 9,
	ZM_ENCODING_INTERVAL = 10,
	ZM_ENCODING_UUID = 11,
	ZM_ENCODING_INET = 12,

	/* A value becomes a string of bytes. */
	ZM_ENCODING_TEXT = 32,
	ZM_ENCODING_BPCHAR = 33,
	ZM_ENCODING_NAME = 34
} ZmEncoding;

/* Types of one family compare with each other as their keys do. */
typedef enum ZmFamily
{
	ZM_FAMILY_OWN, /* the type compares only with itself */
	ZM_FAMILY_INTEGER,
	ZM_FAMILY_FLOAT,
	ZM_FAMILY_TEXT,
	ZM_FAMILY_INET
} ZmFamily;

typedef struct ZmType
{
	Oid oid; /* ANYENUMOID stands for every enum */
	ZmEncoding encoding;
	ZmFamily family;
} ZmType;

extern const ZmType zm_types[];
extern const int zm_ntypes;

extern const ZmType *zm_type_lookup(Oid typid);
extern bool zm_types_share_keys(const ZmType *a, const ZmType *b);
extern bool zm_type_keys_match_equality(const ZmType *type, Oid collation);
extern bool zm_type_keys_match_order(const ZmType *type, Oid collation);

static inline bool
zm_encoding_is_string(ZmEncoding encoding)
{
	return encoding >= ZM_ENCODING_TEXT;
}

/* Does the key determine the value, to the last bit? */
static inline bool
zm_encoding_is_reversible(ZmEncoding encoding)
{
	return encoding <= ZM_ENCODING_UINT64;
}

/* Do its values have int64 keys? */
static inline bool
zm_encoding_has_keys(ZmEncoding encoding)
{
	return encoding != ZM_ENCODING_NONE && !zm_encoding_is_string(encoding);
}

static inline bool
zm_encoding_is_integer(ZmEncoding encoding)
{
	return encoding >= ZM_ENCODING_INT16 && encoding <= ZM_ENCODING_INT64;
}

#endif
