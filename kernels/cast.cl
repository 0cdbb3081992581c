// A cast node: one dtype to another.

INLINE $result $name($T a) { return $body; }
