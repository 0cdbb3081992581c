// A unary node: an op of one array.

INLINE $result $name($T a) { return $body; }
