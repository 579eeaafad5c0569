"""A small Diffie-Hellman service on ffdhe2048, to put behind `ctopt proxy`.

POST a number in hex, and get its square raised to the key. Squaring puts every input in the
group of prime order, so that no check of membership has to run on the proxy's clock.

The public key is served on a port of its own, which never runs the private operation. A front
server can then send any other path there, and no spelling of a path gets around the proxy.

Python's integers are not constant-time, so this blinding shows what to time, and is not one to
deploy.
"""

import argparse
import re
import secrets
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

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
    public: int
    inverse_public: int

    @staticmethod
    def of(bits: int, exponent: int) -> "Key":
        public = pow(GENERATOR, exponent, MODULUS)
        return Key(bits, exponent, public, pow(public, -1, MODULUS))

    @staticmethod
    def load(bits: int, path: Path) -> "Key":
        """Reads an exponent in hex. One of another length is not the key that was planned for."""
        digits = path.read_bytes().strip()
        if not re.fullmatch(b"[0-9a-fA-F]+", digits) or 4 * len(digits) != bits:
            raise ValueError(f"{path} doesn't hold {bits} bits in hex, as `openssl rand -hex` writes them")
        return Key.of(bits, int(digits, 16))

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

    def reply(self, status: int, text: str) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


class PrivateOperation(Handler):
    def do_POST(self) -> None:
        try:
            number = int(self.rfile.read(int(self.headers.get("Content-Length", 0))), 16)
        except ValueError:
            number = 0
        if 1 < number < MODULUS - 1:
            shared_secret = secrets.choice(self.keys).apply(number * number % MODULUS)
            # With its leading zeros left out, the reply's length would show them.
            self.reply(200, f"{shared_secret:0512x}\n")
        else:
            self.reply(400, "send a number from 2 to p - 2, in hex\n")


class PublicKey(Handler):
    def do_GET(self) -> None:
        if self.path == "/public-key":
            self.reply(200, f"{self.keys[0].public:x}\n")
        else:
            self.reply(404, "there is only /public-key\n")


def serve(arguments: argparse.Namespace) -> None:
    bits = arguments.key_bits
    if arguments.key:
        Handler.keys = [Key.load(bits, arguments.key)]
    else:
        Handler.keys = [Key.of(bits, secrets.randbits(bits)) for _ in range(arguments.keys)]
    if arguments.public_port is not None:
        public = ThreadingHTTPServer(("127.0.0.1", arguments.public_port), PublicKey)
        threading.Thread(target=public.serve_forever, daemon=True).start()
    with ThreadingHTTPServer(("127.0.0.1", arguments.port), PrivateOperation) as server:
        print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves Diffie-Hellman on 127.0.0.1.")
    parser.add_argument("--port", type=int, default=9000, help="for the private operation; 0 takes a free one")
    parser.add_argument("--public-port", type=int, help="for /public-key")
    parser.add_argument("--key-bits", type=int, default=400, help="the exponent's length")
    keys = parser.add_mutually_exclusive_group()
    keys.add_argument("--key", type=Path, help="a file with the exponent in hex, which all replicas load")
    keys.add_argument("--keys", type=int, default=1, help="throw-away keys to mix, while times are recorded")
    try:
        serve(parser.parse_args())
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
