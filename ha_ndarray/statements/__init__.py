"""The statements that small programs are mostly made of, recorded straight on the tape.

Each takes a few hundred nanoseconds, so the code here spares every call that it can. It takes no lock: no other thread
runs between the loads of a row's addresses and the row's recording, as no call comes between them. What it cannot do,
or what is wrong, it leaves to `lowering`, which has the whole of NumPy's semantics.
"""
