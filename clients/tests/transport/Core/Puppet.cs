using System;
using System.IO;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>
    /// A client with no socket or clock, which clients/interop drives through its standard streams so that it can meet
    /// a Go server in virtual time. Commands and reports are a letter and then 64-bit numbers and sized bytes.
    /// </summary>
    internal sealed class Puppet
    {
        private const long DialPoll = 10 * Time.Millisecond;

        private readonly BinaryReader input = new BinaryReader(new BufferedStream(Console.OpenStandardInput(), 1 << 16));
        private readonly BinaryWriter output = new BinaryWriter(new BufferedStream(Console.OpenStandardOutput(), 1 << 16));
        private Session session = null!;
        private Dialer? dialer;
        private long now;

        public static void Run()
        {
            var puppet = new Puppet();
            for (int command; (command = puppet.input.BaseStream.ReadByte()) >= 0;) puppet.Obey((char)command);
        }

        private void Obey(char command)
        {
            now = input.ReadInt64();
            switch (command)
            {
                case 'C': Connect(); break;
                case 'R' when dialer != null: dialer.Receive(ReadBytes(), 0, now); break;
                case 'R': session.Receive(ReadBytes(), now); break;
                case 'S': Check.True(session.Send(ReadInt(), ReadBytes(), null, now) is SendResult.Queued or SendResult.Closed, "a message is taken"); break;
                case 'F': session.Flush(); break;
                case 'T': Turn(); break;
                default: throw new InvalidDataException($"unknown command {command}");
            }
        }

        private void Connect()
        {
            byte[] key = new ConnectOptions { ServerKey = System.Text.Encoding.ASCII.GetString(ReadBytes()) }.ParseKey()!;
            byte[] token = ReadBytes();
            var channels = new ChannelConfig[ReadInt()];
            for (int i = 0; i < channels.Length; i++) channels[i] = new ChannelConfig((ChannelMode)ReadInt()) { Urgent = ReadInt() != 0, Bulk = ReadInt() != 0 };
            ConnectionConfig config = new ConnectionConfig { Channels = channels }.Resolve();
            session = new Session(config);
            dialer = new Dialer(config, key, new ConnectOptions { Token = token });
        }

        // Does what the driver does when it wakes, and then polls.
        private void Turn()
        {
            if (dialer != null) Dial(dialer);
            session.Expire(now);
            for (ArraySegment<byte> datagram; (datagram = session.Transmit(now)).Count > 0;) Report('D', datagram);
            session.Expire(now);
            foreach (ConnectionEvent e in session.Poll())
            {
                if (e.Kind == EventKind.Connected) Report('C', default);
                if (e.Kind == EventKind.Message) Report('M', e.Data, e.Channel);
                if (e.Kind == EventKind.Closed) Report('E', System.Text.Encoding.UTF8.GetBytes(e.Reason!.ToString()));
            }
            ConnectionStats stats = session.Stats(now);
            Report('.', default, dialer != null && !session.Done ? now + DialPoll : session.Deadline(now), stats.MaxDatagram, stats.Queued, stats.PacketsLost);
            output.Flush();
        }

        private void Dial(Dialer dialing)
        {
            if (!session.Ended && dialing.Transmit(now, out _) is ArraySegment<byte> datagram) Report('D', datagram);
            if (dialing.Failure != null) session.Fail(dialing.Failure, now);
            session.Doubt = dialing.Doubt;
            if (dialing.Agreement == null) return;
            session.Start(dialing.Agreement, now);
            dialer = null;
        }

        private int ReadInt() => (int)input.ReadInt64();

        private byte[] ReadBytes() => input.ReadBytes(ReadInt());

        private void Report(char kind, ArraySegment<byte> bytes, params long[] numbers)
        {
            output.Write((byte)kind);
            output.Write((long)bytes.Count);
            if (bytes.Count > 0) output.Write(bytes.Array!, bytes.Offset, bytes.Count);
            foreach (long number in numbers) output.Write(number);
        }
    }
}
