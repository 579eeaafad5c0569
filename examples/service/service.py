"""A small Diffie-Hellman service on ffdhe2048, to put behind `ctopt proxy`.

POST a number in hex, and get its square raised to the key. Squaring puts every input in the
group of prime order, so that no check of membership has to run on the proxy's clock.

Python's integers are not constant-time, so this blinding shows what to time, and is not one to
deploy. The keys live only in memory.
"""

import argparse
import secrets
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GENERATOR = 2
MODULUS = int(
    "FFFFFFFFFFFFFFFFADF85458A2BB4A9AAFDC5620273D3CF1D8B9C583CE2D3695"
    "A9E13641146433FBCC939DCE249B3EF97D2FE363630C75D8F681B202AEC4617A"
    "D3DF1ED5D5FD65612433F51F5F066ED0856365553DED1AF3B557135E7F57C935"
    "984F0C70E0E68B77E2A689DAF3EFE8721DF158A136ADE73530ACCA4F483A797A"
    "BC0AB182B324FB61D108A94BB2C8E3FBB96ADAB760D7F4681D4F42A3DE394DF4"
    "AE56EDE76372BB190B07A7C8EE0A6D709E02FCE1CDF7E2ECC03404CD28342F61"
    "9172FE9CE98583FF8E4F1232EEF28183C3FE3B1B4C6FAD733BB5FCBC2EC22005"
    "C58EF1837D1683B2C6F34A26C1B2EFFA886B423861285C97FFFFFFFFFFFFFFFF",
    16,
)


@dataclass(frozen=True)
class Key:
    bits: int
    exponent: int
    inverse_public: int

    @staticmethod
    def generate(bits: int) -> "Key":
        exponent = secrets.randbits(bits)
        return Key(bits, exponent, pow(GENERATOR, -exponent, MODULUS))

    def apply(self, member: int) -> int:
        """member^exponent, with the exponent applied to member * g^k for a fresh k."""
        k = secrets.randbits(self.bits)
        blinded = member * pow(GENERATOR, k, MODULUS) % MODULUS
        undo = pow(self.inverse_public, k, MODULUS)
        return pow(blinded, self.exponent, MODULUS) * undo % MODULUS


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    keys: list[Key] = []

    def do_POST(self) -> None:
        try:
            number = int(self.rfile.read(int(self.headers.get("Content-Length", 0))), 16)
        except ValueError:
            number = 0
        if 1 < number < MODULUS - 1:
            self.reply(200, f"{secrets.choice(self.keys).apply(number * number % MODULUS):x}\n")
        else:
            self.reply(400, "send a number from 2 to p - 2, in hex\n")

    def reply(self, status: int, text: str) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves Diffie-Hellman on 127.0.0.1.")
    parser.add_argument("--port", type=int, default=9000, help="0 takes a free one")
    parser.add_argument("--key-bits", type=int, required=True, help="the exponent's length")
    parser.add_argument(
        "--keys", type=int, default=1, help="throw-away keys to mix, while times are recorded"
    )
    arguments = parser.parse_args()
    Handler.keys = [Key.generate(arguments.key_bits) for _ in range(arguments.keys)]
    with ThreadingHTTPServer(("127.0.0.1", arguments.port), Handler) as server:
        print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
