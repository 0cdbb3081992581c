// A dual node: an op of two arrays. Only `where` has a condition.

INLINE $result $name($T a, $right b$condition) { return $body; }
