#nullable enable
using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Rigtool.Internal
{
    /// <summary>The joints that the points hang from. Those in lanes come in blocks of Vector.Count.</summary>
    sealed class Rig
    {
        public const int Translation = 0, Rotation = 1, Scale = 2;

        public readonly int Blocks;
        public readonly int[] Parents;
        /// <summary>
        /// Where the joints file has each one's translation, rotation and scale; -1 if never animated.
        /// </summary>
        public readonly int[][] Channels;
        /// <summary>The pose that Godot blends from.</summary>
        public readonly VectorLanes[] Translations, Scales;
        public readonly QuaternionLanes[] Rotations;
        /// <summary>For each layer, 1 in the lanes of its joints.</summary>
        public readonly Vector<float>[][] Masks;
        public readonly (int Joint, Vector3 Offset)[] Points;
        public readonly float PointScale;
        public readonly Vec AimAxis;
        public readonly bool[] Aims;
        public readonly int AimCount;

        public Rig(DataValue json, int channelCount)
        {
            DataValue[] joints = json.List("joints", each => each);
            int count = joints.Length;
            Blocks = (count + Vector<float>.Count - 1) / Vector<float>.Count;
            Parents = joints.Select((joint, index) => joint["parent"].Between(-1, index - 1)).ToArray();
            Channels =
                Array.ConvertAll(joints, joint => joint.List("channels", each => each.Between(-1, channelCount - 1)));
            Translations = InLanes<VectorLanes>(3, (joint, axis) => (float)joints[joint]["translation"][axis]);
            Rotations = InLanes<QuaternionLanes>(4, (joint, axis) => (float)joints[joint]["rotation"][axis]);
            Scales = InLanes<VectorLanes>(3, (joint, axis) => (float)joints[joint]["scale"][axis]);
            Points = json.List("points", point => (point["joint"].Index(count), point["offset"].ToVec().Rounded()));
            PointScale = (float)json["hurtbox_bone_scale"];

            int[] JointsOf(DataValue part) => part.List("joints", each => each.Index(count));
            Masks = json.List("layers", JointsOf).Prepend(Enumerable.Range(0, count).ToArray())
                .Select(held => InLanes<Vector<float>>(1, (joint, _) => Array.IndexOf(held, joint) >= 0 ? 1 : 0))
                .ToArray();
            Aims = new bool[count];
            if (!(json.Get("aim") is DataValue aim)) return;
            (AimAxis, AimCount) = (aim["axis"].ToVec().Unit, aim["joints"].Count);
            foreach (int joint in JointsOf(aim)) Aims[joint] = true;
        }

        /// <summary>Where a joint's first float lies, in blocks that have `width` floats for each joint.</summary>
        public static int Lane(int joint, int width) =>
            joint / Vector<float>.Count * Vector<float>.Count * width + joint % Vector<float>.Count;

        T[] InLanes<T>(int width, Func<int, int, float> value) where T : struct
        {
            var blocks = new T[Blocks];
            Span<float> floats = MemoryMarshal.Cast<T, float>(blocks.AsSpan());
            for (int joint = 0; joint < Parents.Length; joint++)
                for (int part = 0; part < width; part++)
                    // Adding 0 turns -0 into 0, so that a block of zeros that is left out changes no bit.
                    floats[Lane(joint, width) + part * Vector<float>.Count] = value(joint, part) + 0f;
            return blocks;
        }
    }
}
